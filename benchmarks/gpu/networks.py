"""Whole networks, each written once over layers that either tir or PyTorch supplies."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.gpu.program import Program, Tensor


@dataclasses.dataclass(frozen=True)
class Transformer:
    layers: int
    heads: int
    head_size: int
    vocabulary: int

    @property
    def width(self) -> int:
        return self.heads * self.head_size


def build_minilm(tokens: Any, model: Transformer, layers: Any) -> Any:
    """An encoder as BERT's, for one sentence with no padding."""
    x = layers.norm(layers.embed(tokens, model.vocabulary, model.width))
    for _ in range(model.layers):
        q, k, v = layers.split_heads(layers.dense(x, 3 * model.width), model.heads)
        x = layers.norm(layers.add(layers.dense(layers.attend(q, k, v), model.width), x))
        inner = layers.gelu(layers.dense(x, 4 * model.width))
        x = layers.norm(layers.add(layers.dense(inner, model.width), x))
    return x


def build_decoding_step(token: Any, caches: Sequence[Any], model: Transformer, layers: Any) -> Any:
    """A decoder as GPT-2's. `caches` are each layer's earlier keys and values."""
    x = layers.embed(token, model.vocabulary, model.width)
    for keys, values in zip(caches[::2], caches[1::2], strict=True):
        q, k, v = layers.split_heads(layers.dense(layers.norm(x), 3 * model.width), model.heads)
        mixed = layers.attend(q, layers.append(keys, k), layers.append(values, v))
        x = layers.add(layers.dense(mixed, model.width), x)
        inner = layers.gelu(layers.dense(layers.norm(x), 4 * model.width))
        x = layers.add(layers.dense(inner, model.width), x)
    return layers.dense(layers.norm(x), model.vocabulary)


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
        return self.dense(self.p.op("mean", x, rest="axes [2, 3]", shape=x.shape[:2]), classes)

    def dense(self, x: Tensor, width: int) -> Tensor:
        weight = self.p.parameter(int(x.shape[1]), width)
        x = self.p.op("matmul", x, weight, shape=[x.shape[0], width])
        return self.add(x, self.p.parameter(width))

    def gelu(self, x: Tensor) -> Tensor:
        return self.p.op("gelu", x)

    def norm(self, x: Tensor) -> Tensor:
        gain = self.p.parameter(int(x.shape[1]), kind="gain")
        bias = self.p.parameter(int(x.shape[1]))
        return self.p.op("layer_norm", x, gain, bias, rest="axis 1 epsilon 1.0e-5")

    def embed(self, tokens: Tensor, vocabulary: int, width: int) -> Tensor:
        table, length = self.p.parameter(vocabulary, width), int(tokens.shape[0])
        words = self.p.op("take", table, tokens, rest="axis 0", shape=[length, width])
        return self.add(words, self.p.parameter(length, width))

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.p.op("reshape", x, rest=f"to {list(shape)}", shape=shape)

    def swap(self, x: Tensor) -> Tensor:
        shape = [x.shape[1], x.shape[0], x.shape[2]]
        return self.p.op("transpose", x, rest="axes [1, 0, 2]", shape=shape)

    def split_heads(self, x: Tensor, heads: int) -> list[Tensor]:
        sizes = [int(x.shape[0]), int(x.shape[1]) // 3]
        places = [f"begins [0, {i * sizes[1]}] sizes {sizes} steps [1, 1]" for i in range(3)]
        parts = [self.p.op("slice", x, rest=place, shape=sizes) for place in places]
        return [self.swap(self.reshape(y, sizes[0], heads, sizes[1] // heads)) for y in parts]

    def append(self, cache: Tensor, x: Tensor) -> Tensor:
        shape = [x.shape[0], int(cache.shape[1]) + 1, x.shape[2]]
        return self.p.op("concat", cache, x, rest="axis 1", shape=shape)

    def attend(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        heads, length, size = map(int, q.shape)
        mixed = self.p.op("attention", q, k, v, rest=f"scale {size**-0.5}")
        return self.reshape(self.swap(mixed), length, heads * size)


@dataclasses.dataclass
class TorchLayers:
    torch: Any
    weights: Iterator[Any]

    @property
    def functions(self) -> Any:
        return self.torch.nn.functional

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
        return self.dense(x.mean((2, 3)), classes)

    def dense(self, x: Any, width: int) -> Any:
        return self.functions.linear(x, next(self.weights).T, next(self.weights))

    def gelu(self, x: Any) -> Any:
        return self.functions.gelu(x)

    def norm(self, x: Any) -> Any:
        return self.functions.layer_norm(x, x.shape[1:], next(self.weights), next(self.weights))

    def embed(self, tokens: Any, vocabulary: int, width: int) -> Any:
        return self.functions.embedding(tokens, next(self.weights)) + next(self.weights)

    def split_heads(self, x: Any, heads: int) -> Any:
        return x.view(len(x), 3, heads, -1).permute(1, 2, 0, 3).unbind()

    def append(self, cache: Any, x: Any) -> Any:
        return self.torch.cat([cache, x], 1)

    def attend(self, q: Any, k: Any, v: Any) -> Any:
        # PyTorch's fused kernels take only four dimensions.
        mixed = self.functions.scaled_dot_product_attention(q[None], k[None], v[None])
        return mixed[0].transpose(0, 1).flatten(1)
