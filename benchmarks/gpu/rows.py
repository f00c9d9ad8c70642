"""The programs that are timed on a GPU, each with the same work in PyTorch and a goal."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.gpu.networks import (
    TirLayers,
    TorchLayers,
    Transformer,
    build_decoding_step,
    build_minilm,
    build_resnet18,
)
from benchmarks.gpu.program import Program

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
    yield Row("add", p, lambda torch, a, b: a + b, 0.9, passes=3)
    p = Program()
    p.op("gelu", p.input(rows, columns))
    yield Row("gelu", p, lambda torch, x: torch.nn.functional.gelu(x), 0.9, passes=2)
    p = Program()
    p.op("softmax", p.input(rows, columns), rest="axis 1")
    yield Row("softmax", p, lambda torch, x: x.softmax(1), 0.9, passes=2)
    p = Program()
    x, gain, bias = p.input(rows, columns), p.input(columns), p.input(columns)
    p.op("layer_norm", x, gain, bias, rest="axis 1 epsilon 1.0e-5")
    norm: Peer = lambda torch, x, gain, bias: torch.nn.functional.layer_norm(
        x, [columns], gain, bias
    )
    yield Row("layer_norm", p, norm, 0.9, passes=2)
    p = Program()
    p.op("transpose", p.input(rows, columns), rest="axes [1, 0]", shape=[columns, rows])
    yield Row("transpose", p, lambda torch, x: x.T.contiguous(), 0.9, passes=2)


def product_row(dtype: str, m: int, k: int, n: int) -> Row:
    p = Program(dtype)
    p.op("matmul", p.input(m, k), p.input(k, n), shape=[m, n])
    return Row(f"product_{dtype}_{m}x{k}x{n}", p, lambda torch, a, b: a @ b, 0.9)


def epilogue_row(dtype: str, m: int, k: int, n: int) -> Row:
    """A product with a bias and a GELU. PyTorch fuses only the bias."""
    p = Program(dtype)
    product = p.op("matmul", p.input(m, k), p.input(k, n), shape=[m, n])
    p.op("gelu", p.op("add", product, p.input(n)))
    peer: Peer = lambda torch, x, weight, bias: torch.nn.functional.gelu(bias.addmm(x, weight))
    return Row(f"dense_gelu_{dtype}", p, peer, 1.0)


def attention_row(*shape: int) -> Row:
    p = Program("bf16")
    p.op("attention", *(p.input(*shape) for _ in "qkv"), rest="scale 0.125")
    fused: Peer = lambda torch, *x: torch.nn.functional.scaled_dot_product_attention(
        *x, scale=0.125
    )
    return Row("attention_bf16", p, fused, 0.8)


def resnet_row(dtype: str, side: int, width: int) -> Row:
    p = Program(dtype)
    build_resnet18(p.input(1, 3, side, side), width, TirLayers(p))

    def peer(torch: Any, x: Any, *weights: Any) -> Any:
        return build_resnet18(x, width, TorchLayers(torch, iter(weights)))

    return Row(f"resnet18_{dtype}", p, peer, 1.2, is_graph=True, roundings=40)


def minilm_row(dtype: str, model: Transformer, length: int) -> Row:
    p = Program(dtype)
    build_minilm(p.input(length, dtype="i64"), model, TirLayers(p))

    def peer(torch: Any, tokens: Any, *weights: Any) -> Any:
        return build_minilm(tokens, model, TorchLayers(torch, iter(weights)))

    return Row(f"minilm_{dtype}", p, peer, 1.2, is_graph=True, roundings=40)


def decoding_row(dtype: str, model: Transformer, length: int) -> Row:
    """The logits after the last of so many tokens."""
    p = Program(dtype)
    token, count = p.input(1, dtype="i64"), 2 * model.layers
    caches = [p.input(model.heads, length - 1, model.head_size) for _ in range(count)]
    build_decoding_step(token, caches, model, TirLayers(p))

    def peer(torch: Any, token: Any, *rest: Any) -> Any:
        layers = TorchLayers(torch, iter(rest[count:]))
        return build_decoding_step(token, rest[:count], model, layers)

    return Row(f"decoding_{dtype}", p, peer, 0, is_graph=True, roundings=40)


def make_rows(shrink: int = 1) -> list[Row]:
    """With sizes divided by `shrink`, a machine without a GPU can try the scripts."""
    large, medium = 4096 // shrink, 1024 // shrink
    shapes = [(large,) * 3, (medium,) * 3, (large, 768 // shrink, 3072 // shrink)]
    heads = max(12 // shrink, 2)
    minilm = Transformer(max(6 // shrink, 1), heads, 32, 30522 // shrink)
    gpt2 = Transformer(max(12 // shrink, 1), heads, 64, 50257 // shrink)
    return [
        *memory_rows(4 * large, large),
        *(product_row(dtype, *shape) for dtype in ("f32", "bf16") for shape in shapes),
        *(epilogue_row(dtype, *shapes[2]) for dtype in ("f32", "bf16")),
        attention_row(4, max(16 // shrink, 1), large, 128),
        *(
            resnet_row(dtype, max(224 // shrink, 32), max(64 // shrink, 4))
            for dtype in ("f32", "f16")
        ),
        *(minilm_row(dtype, minilm, max(128 // shrink, 16)) for dtype in ("f32", "f16")),
        decoding_row("f16", gpt2, medium),
    ]
