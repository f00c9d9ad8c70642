"""Small programs that reach every GPU rule at ragged and dynamic sizes, with NumPy as the judge."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.gpu.program import Launcher, Program, Size, assert_close, call, make_inputs, tool

# NumPy's own types say nothing useful of these functions.
Judge = Callable[..., Any]


@dataclasses.dataclass(frozen=True)
class Check:
    name: str
    # The rule that must schedule some block of it for a desktop GPU, or "" for the fallback.
    rule: str
    program: Program
    judge: Judge
    # The values of the symbols, in order of appearance, for each call.
    calls: Sequence[Sequence[int]] = ((),)
    # Changes the inputs in place.
    prepare: Judge = lambda *inputs: None
    # The type whose precision the result has, if that is not its own.
    precision: str = ""

    def verify(self, command: Sequence[str | Path], folder: Path, launch: Launcher = tool) -> None:
        """`command` is tir-run with the program's artifact."""
        shapes = itertools.chain(*(x.shape for x in self.program.inputs))
        symbols = list(dict.fromkeys(size for size in shapes if isinstance(size, str)))
        for seed, sizes in enumerate(self.calls):
            inputs = make_inputs(self.program.inputs, dict(zip(symbols, sizes, strict=True)), seed)
            self.prepare(*inputs)
            with np.errstate(all="ignore"):
                expected = self.judge(
                    *(x.astype("f8" if x.dtype.kind == "f" else "i8") for x in inputs)
                )
            actual = call(command, inputs, folder, launch)
            assert_close(actual, expected, self.precision or self.program.last.dtype)


def softmax(x: Any, axis: int = -1) -> Any:
    weights = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return weights / weights.sum(axis, keepdims=True)


def windows(x: Any, size: int, stride: int, pad: int, fill: float = 0) -> Any:
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)], constant_values=fill)
    return sliding_window_view(padded, (size, size), (2, 3))[:, :, ::stride, ::stride]


def product(
    name: str,
    m: Size,
    k: Size,
    n: Size,
    *calls: Sequence[int],
    dtype: str = "f32",
    tile: Sequence[int] = (),
    flipped: str = "",
    rule: str = "contraction",
) -> Check:
    """With a bias and a ReLU. `flipped` names the factors, "a" or "b", that come transposed."""
    p = Program(dtype)

    def factor(rows: Size, columns: Size, flips: bool) -> Any:
        if not flips:
            return p.input(rows, columns)
        return p.op("transpose", p.input(columns, rows), rest="axes [1, 0]", shape=[rows, columns])

    a, b = factor(m, k, "a" in flipped), factor(k, n, "b" in flipped)
    asked = f"{{tir.group_tile = {list(tile)}}}" if tile else ""
    p.op("relu", p.op("add", p.op("matmul", a, b, rest=asked, shape=[m, n]), p.input(n)))

    def judge(a: Any, b: Any, bias: Any) -> Any:
        return np.maximum((a.T if "a" in flipped else a) @ (b.T if "b" in flipped else b) + bias, 0)

    return Check(name, rule, p, judge, calls or [()])


def products() -> Iterator[Check]:
    yield product("product_ragged", 37, 53, 29)
    yield product("product_dynamic", "m", "k", "n", (0, 5, 3), (1, 1, 1), (3, 0, 2), (67, 41, 35))
    yield product("product_dynamic_rows", "m", 48, 40, (1,), (71,))
    yield product("product_in_parts", 20, 300, 36, tile=[32, 32, 4])
    yield product("product_in_levels", 16, 1100, 16, tile=[16, 16, 1])
    yield product("product_f16_in_levels", 16, "k", 16, (1100,), dtype="f16", tile=[16, 16, 1])
    yield product("product_flipped", 36, 44, 52, flipped="ab", tile=[16, 64, 1])
    yield product("product_large_tile", 132, 20, 140, tile=[128, 128, 1])
    yield product("product_i32", 19, 23, 21, dtype="i32")
    yield product("product_f64", 19, 24, 22, dtype="f64")
    yield product("product_f16", 40, 72, 56, dtype="f16")
    yield product("product_f16_ragged", 21, 35, 19, dtype="f16", flipped="a")
    yield product("product_bf16_flipped", 40, 72, 56, dtype="bf16", flipped="ab")
    yield product("product_bf16_large_tile", 136, 40, 144, dtype="bf16", tile=[128, 128, 1])
    yield product("product_bf16_dynamic", "m", "k", 24, (1, 7), (35, 66), dtype="bf16")
    # With TMA: more steps than stages, each order of the factors, and split-K.
    for flipped in ("", "a", "b"):
        name = f"product_f16_deep_{flipped or 'plain'}"
        yield product(name, 72, 328, 88, dtype="f16", flipped=flipped, tile=[64, 128, 1])
    yield product("product_bf16_deep_parts", 64, 776, 32, dtype="bf16", tile=[64, 32, 2])
    yield product("product_f16_deep_rows", "m", 136, 64, (0,), (1,), (150,), dtype="f16")
    yield product("vector_times_matrix", 1, 700, 75, rule="rows")
    yield product("matrix_times_vector", 75, "k", 1, (0,), (1,), (701,), rule="rows")

    p = Program()
    p.op("matmul", p.input("b", 3, 18, 21), p.input("b", 3, 21, 17), shape=["b", 3, 18, 17])
    yield Check("product_batched", "contraction", p, np.matmul, [(0,), (2,)])


def convolution(
    name: str,
    x: Sequence[Size],
    filters: int,
    size: int,
    stride: int,
    *calls: Sequence[int],
    dtype: str = "f32",
) -> Check:
    p = Program(dtype)
    p.op("relu", p.conv(p.input(*x), p.input(filters, x[1], size, size), stride, size // 2))

    def judge(x: Any, weight: Any) -> Any:
        return np.einsum("nchwij,fcij->nfhw", windows(x, size, stride, size // 2), weight).clip(0)

    return Check(name, "contraction", p, judge, calls or [()])


def convolutions() -> Iterator[Check]:
    yield convolution("conv", [2, 5, 9, 7], 11, 3, 1)
    yield convolution("conv_pointwise", [2, 12, 6, 6], 20, 1, 1)
    yield convolution(
        "conv_dynamic", ["n", 3, "h", "w"], 9, 3, 2, (0, 4, 4), (1, 1, 1), (2, 11, 13)
    )
    yield convolution("conv_f16", [1, 8, 9, 9], 24, 3, 1, dtype="f16")

    p = Program()
    p.conv(p.input("n", 6, 9, 11), p.input(6, 1, 3, 3), 1, 1, groups=6)
    judge: Judge = lambda x, w: np.einsum("nchwij,cij->nchw", windows(x, 3, 1, 1), w[:, 0])
    yield Check("conv_depthwise", "rows", p, judge, [(3,)])
    p = Program()
    p.max_pool(p.input(2, 3, "h", 13), 3, 2, 1)
    judge = lambda x: windows(x, 3, 2, 1, -np.inf).max((4, 5))
    yield Check("max_pool", "rows", p, judge, [(1,), (17,)])


def reduction(
    name: str,
    op: str,
    shape: Sequence[Size],
    axes: Sequence[int],
    *calls: Sequence[int],
    dtype: str = "f32",
) -> Check:
    """Of negative numbers, so that an idle thread's 0 would win a maximum."""
    p = Program(dtype)
    kept = [size for axis, size in enumerate(shape) if axis not in axes]
    p.op(op, p.input(*shape), rest=f"axes {list(axes)}", shape=kept)
    judge: Judge = lambda x: getattr(x, op)(tuple(axes))
    return Check(name, "rows", p, judge, calls or [()], lambda x: np.subtract(x, 7, out=x))


def normalization(
    name: str, shape: Sequence[Size], *calls: Sequence[int], axis: int = -1, dtype: str = "f32"
) -> Iterator[Check]:
    p = Program(dtype)
    p.op("softmax", p.input(*shape), rest=f"axis {axis}")
    scale: Judge = lambda x: np.multiply(x, 64, out=x)
    yield Check(f"softmax_{name}", "rows", p, lambda x: softmax(x, axis), calls or [()], scale)
    if axis != -1:
        return
    p = Program(dtype)
    x, gain, bias = p.input(*shape), p.input(shape[-1]), p.input(shape[-1])
    p.op("layer_norm", x, gain, bias, rest="axis -1 epsilon 1.0e-5")

    def judge(x: Any, gain: Any, bias: Any) -> Any:
        count = max(x.shape[-1], 1)
        centred = x - x.sum(-1, keepdims=True) / count
        return centred / np.sqrt((centred**2).sum(-1, keepdims=True) / count + 1e-5) * gain + bias

    yield Check(f"layer_norm_{name}", "rows", p, judge, calls or [()])


def reductions() -> Iterator[Check]:
    yield reduction("max_of_rows", "max", [13, 301], [1])
    yield reduction("max_of_columns", "max", ["m", 45], [0], (1,), (203,))
    yield reduction("sum_of_all", "sum", ["n"], [0], (0,), (1,), (70001,))
    yield reduction("sum_i64", "sum", [5, 132], [1], dtype="i64")
    yield reduction("mean_of_planes", "mean", ["n", 5, 7, 7], [2, 3], (3,))
    yield from normalization("ragged", [11, 197])
    yield from normalization("long", [3, 2052])
    yield from normalization("short", [70, 5])
    yield from normalization("dynamic", ["m", "n"], (0, 3), (2, 0), (1, 1), (7, 1031))
    yield from normalization("f16", ["m", 136], (9,), dtype="f16")
    yield from normalization("columns", [2, 67, "n"], (1,), (37,), axis=1)

    p = Program()
    p.op("argmax", p.input(9, "n"), rest="axis 1", shape=[9], dtype="i64")
    yield Check("argmax", "rows", p, lambda x: x.argmax(1), [(1,), (333,)])


def attention(
    name: str, queries: Size, keys: Size, depth: int, *calls: Sequence[int], dtype: str = "f32"
) -> Check:
    """The mask hides all keys from the first query, and the first 40 from the second."""
    p = Program(dtype)
    q, k, v = (p.input(2, length, depth) for length in (queries, keys, keys))
    p.op("attention", q, k, v, p.input(queries, keys), rest="scale 0.25")

    def hide(q: Any, k: Any, v: Any, mask: Any) -> None:
        mask[:1] = mask[1:2, :40] = -np.inf

    judge: Judge = lambda q, k, v, mask: softmax(q @ k.swapaxes(1, 2) / 4 + mask) @ v
    return Check(name, "attention", p, judge, calls or [()], hide)


def attention_of_huge_values(name: str, keys: Size, *calls: Sequence[int]) -> Check:
    """The sum of the values overflows, and their mean does not."""
    p = Program()
    p.op("attention", *(p.input(2, length, 16) for length in (19, keys, keys)), rest="scale 0.0625")

    def enlarge(q: Any, k: Any, v: Any) -> None:
        v[:] = 1e38

    judge: Judge = lambda q, k, v: softmax(q @ k.swapaxes(1, 2) / 16) @ v
    return Check(name, "attention", p, judge, calls or [()], enlarge)


def attentions() -> Iterator[Check]:
    yield attention_of_huge_values("attention_huge", "n", (45,))
    yield attention("attention_ragged", 19, 45, 20)
    yield attention("attention_dynamic", "m", "n", 16, (0, 3), (3, 0), (1, 1), (35, 70))
    yield attention("attention_bf16", 70, 75, 24, dtype="bf16")
    yield attention("attention_f16_deep", 20, "n", 64, (0,), (200,), dtype="f16")
    yield attention("attention_f16_dynamic", "m", "n", 32, (9, 67), dtype="f16")


def transposition(
    name: str, shape: Sequence[Size], axes: Sequence[int], *calls: Sequence[int], dtype: str = "f32"
) -> Check:
    p = Program(dtype)
    p.op("transpose", p.input(*shape), rest=f"axes {list(axes)}", shape=[shape[i] for i in axes])
    return Check(name, "transpose", p, lambda x: x.transpose(axes), calls or [()])


def elementwise(
    name: str, shape: Sequence[Size], *calls: Sequence[int], dtype: str = "f32"
) -> Check:
    p = Program(dtype)
    p.op("add", p.op("multiply", p.input(*shape), p.input(*shape)), p.input(shape[-1]))
    return Check(name, "points", p, lambda a, b, c: a * b + c, calls or [()])


def movements() -> Iterator[Check]:
    yield transposition("transpose_ragged", [3, 45, 37], [0, 2, 1])
    yield transposition(
        "transpose_dynamic", ["m", "n"], [1, 0], (0, 2), (1, 1), (67, 35), dtype="i8"
    )
    yield elementwise("elementwise_vectors", [35, 132])
    yield elementwise("elementwise_ragged", [67, 63])
    yield elementwise("elementwise_dynamic", ["m", "n"], (0, 3), (1, 1), (37, 31))
    yield elementwise("elementwise_bf16", ["m", 24], (43,), dtype="bf16")

    p = Program()
    p.op("take", p.input(7, 36), p.input("n", dtype="i64"), rest="axis 0", shape=["n", 36])
    yield Check("take", "points", p, lambda x, ids: x[ids], [(0,), (41,)])
    for name, axis in [("cumsum_in_threads", 1), ("cumsum_in_groups", 0)]:
        p = Program()
        p.op("cumsum", p.input("m", 45), rest=f"axis {axis}")
        yield Check(name, "", p, lambda x, axis=axis: x.cumsum(axis), [(0,), (1,), (37,)])
    p = Program()
    p.op("argsort", p.input(2, "n"), rest="axis 1", dtype="i64")
    yield Check("argsort", "", p, lambda x: x.argsort(1, kind="stable"), [(0,), (71,)])


CHECKS = [*products(), *convolutions(), *reductions(), *attentions(), *movements()]


def suits(check: Check, spec: str) -> bool:
    """A Mali has no f64, nor the threads for large tiles."""
    return "mali" not in spec or not re.search(r"f64|group_tile = \[(64|128)", check.program.text())
