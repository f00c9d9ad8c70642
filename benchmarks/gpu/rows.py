"""The programs that are timed on a GPU, each with the same work in PyTorch and a goal."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.gpu.program import Program, Tensor

# Takes the module `torch`, the inputs and the parameters.
Peer = Callable[..., Any]


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    program: Program
    peer: Peer
    # The least ratio of speeds that is wanted, or 0.
    goal: float
    # If not 0, speed is measured against a copy of the first input, which makes 2 such passes.
    passes: int = 0
    # The peer replays a CUDA graph.
    is_graph: bool = False
    # How many roundings to a 16-bit type may part the two results.
    roundings: int = 4


def memory_rows(rows: int, columns: int) -> Iterator[Row]:
    p = Program()
    p.op("add", p.input(rows, columns), p.input(rows, columns))
    yield Row("add", p, lambda torch, a, b: a + b, 0.85, passes=3)
    p = Program()
    p.op("softmax", p.input(rows, columns), rest="axis 1")
    yield Row("softmax", p, lambda torch, x: x.softmax(1), 0.85, passes=2)
    p = Program()
    x, gain, bias = p.input(rows, columns), p.input(columns), p.input(columns)
    p.op("layer_norm", x, gain, bias, rest="axis 1 epsilon 1.0e-5")
    norm: Peer = lambda torch, x, gain, bias: torch.nn.functional.layer_norm(
        x, [columns], gain, bias
    )
    yield Row("layer_norm", p, norm, 0.85, passes=2)
    p = Program()
    p.op("transpose", p.input(rows, columns), rest="axes [1, 0]", shape=[columns, rows])
    yield Row("transpose", p, lambda torch, x: x.T.contiguous(), 0, passes=2)


def product_row(dtype: str, m: int, k: int, n: int, goal: float) -> Row:
    p = Program(dtype)
    p.op("matmul", p.input(m, k), p.input(k, n), shape=[m, n])
    return Row(f"product_{dtype}_{m}x{k}x{n}", p, lambda torch, a, b: a @ b, goal)


def attention_row(*shape: int) -> Row:
    p = Program("bf16")
    p.op("attention", *(p.input(*shape) for _ in "qkv"), rest="scale 0.125")
    fused: Peer = lambda torch, *x: torch.nn.functional.scaled_dot_product_attention(
        *x, scale=0.125
    )
    return Row("attention_bf16", p, fused, 0.6)


def build_resnet18(x: Any, width: int, layers: Any) -> Any:
    """For both sides, with the batch norms folded into the convolutions."""
    x = layers.pool(layers.relu(layers.conv(x, width, 7, 2)))
    for stage in range(4):
        for stride in (2 if stage else 1, 1):
            inner = layers.relu(layers.conv(x, width << stage, 3, stride))
            inner = layers.conv(inner, width << stage, 3, 1)
            x = layers.relu(
                layers.add(inner, layers.conv(x, width << stage, 1, 2) if stride > 1 else x)
            )
    return layers.classify(x, 1000)


@dataclasses.dataclass
class TirLayers:
    p: Program

    def conv(self, x: Tensor, filters: int, size: int, stride: int) -> Tensor:
        weight = self.p.parameter(filters, int(x.shape[1]), size, size)
        return self.add(self.p.conv(x, weight, stride, size // 2), self.p.parameter(filters, 1, 1))

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        return self.p.op("add", a, b)

    def relu(self, x: Tensor) -> Tensor:
        return self.p.op("relu", x)

    def pool(self, x: Tensor) -> Tensor:
        return self.p.max_pool(x, 3, 2, 1)

    def classify(self, x: Tensor, classes: int) -> Tensor:
        x = self.p.op("mean", x, rest="axes [2, 3]", shape=x.shape[:2])
        x = self.p.op("matmul", x, self.p.parameter(int(x.shape[1]), classes), shape=[1, classes])
        return self.add(x, self.p.parameter(classes))


@dataclasses.dataclass
class TorchLayers:
    functions: Any
    weights: Iterator[Any]

    def conv(self, x: Any, filters: int, size: int, stride: int) -> Any:
        weight, bias = next(self.weights), next(self.weights).flatten()
        return self.functions.conv2d(x, weight, bias, stride, size // 2)

    def add(self, a: Any, b: Any) -> Any:
        return a.add_(b)

    def relu(self, x: Any) -> Any:
        return x.relu_()

    def pool(self, x: Any) -> Any:
        return self.functions.max_pool2d(x, 3, 2, 1)

    def classify(self, x: Any, classes: int) -> Any:
        return self.functions.linear(x.mean((2, 3)), next(self.weights).T, next(self.weights))


def resnet_row(dtype: str, side: int, width: int) -> Row:
    p = Program(dtype)
    build_resnet18(p.input(1, 3, side, side), width, TirLayers(p))

    def peer(torch: Any, x: Any, *weights: Any) -> Any:
        return build_resnet18(x, width, TorchLayers(torch.nn.functional, iter(weights)))

    return Row(f"resnet18_{dtype}", p, peer, 1.0, is_graph=True, roundings=40)


def make_rows(shrink: int = 1) -> list[Row]:
    """With sizes divided by `shrink`, a machine without a GPU can try the scripts."""
    large, medium = 4096 // shrink, 1024 // shrink
    shapes = [(large,) * 3, (medium,) * 3, (large, 768 // shrink, 3072 // shrink)]
    return [
        *memory_rows(4 * large, large),
        *(product_row("f32", *shape, goal=0.85) for shape in shapes),
        *(product_row("bf16", *shape, goal=0.8 * (shape == shapes[0])) for shape in shapes),
        attention_row(4, max(16 // shrink, 1), large, 128),
        *(
            resnet_row(dtype, max(224 // shrink, 32), max(64 // shrink, 4))
            for dtype in ("f32", "f16")
        ),
    ]
