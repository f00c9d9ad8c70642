"""Triton's PTX for a product and for attention, made without a GPU, to set beside ours.

product = make_product("f16", (128, 128, 64), stages=3, warps=4, arch=90, tma=True)
product.kernel.ptx                    # for ptxas, or for reading
c, counts = product.run(a, b)         # on the simulator
"""

# mypy: disable-error-code="no-untyped-def, untyped-decorator"

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from benchmarks.gpu.program import Array
from benchmarks.gpu.ptx import MAP_SWIZZLES, Argument, Counts, Kernel, TensorMap

# It holds ptxas, cuobjdump and nvdisasm.
NVIDIA_TOOLS = Path(triton.__file__).parent / "backends/nvidia/bin"
TYPES = {"f16": "fp16", "bf16": "bf16", "tf32": "fp32", "f32": "fp32"}

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("TRITON_CACHE_DIR", str(CACHE / "tir/triton"))


@triton.jit
def _product(
    a, b, c, m, n, k,
    BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
    TURN_A: tl.constexpr, TURN_B: tl.constexpr, PRECISION: tl.constexpr, MASKED: tl.constexpr,
):  # fmt: skip
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    columns = (tl.program_id(1) * BN + tl.arange(0, BN))[None, :]
    ks = tl.arange(0, BK)
    a += ks[None, :] * m + rows if TURN_A else rows * k + ks[None, :]
    b += columns * k + ks[:, None] if TURN_B else ks[:, None] * n + columns
    sums = tl.zeros((BM, BN), tl.float32)
    for first in range(0, k, BK):
        if MASKED:
            x = tl.load(a, (rows < m) & (ks[None, :] < k - first), 0.0)
            y = tl.load(b, (columns < n) & (ks[:, None] < k - first), 0.0)
        else:
            x, y = tl.load(a), tl.load(b)
        sums = tl.dot(x, y, sums, input_precision=PRECISION)
        a += BK * m if TURN_A else BK
        b += BK if TURN_B else BK * n
    tl.store(c + rows * n + columns, sums.to(c.dtype.element_ty), (rows < m) & (columns < n))


@triton.jit
def _product_by_tma(
    a, b, c, m, n, k,
    BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
    TURN_A: tl.constexpr, TURN_B: tl.constexpr, PRECISION: tl.constexpr, MASKED: tl.constexpr,
):  # fmt: skip
    row, column = tl.program_id(0) * BM, tl.program_id(1) * BN
    sums = tl.zeros((BM, BN), tl.float32)
    for first in range(0, k, BK):
        x = a.load([first, row]).T if TURN_A else a.load([row, first])
        y = b.load([column, first]).T if TURN_B else b.load([first, column])
        sums = tl.dot(x, y, sums, input_precision=PRECISION)
    c.store([row, column], sums.to(c.dtype))


@triton.jit
def _attention(
    q, k, v, out, queries, keys, scale,
    BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr, TMA: tl.constexpr, MASKED: tl.constexpr,
):  # fmt: skip
    head, row = tl.program_id(1), tl.program_id(0) * BM
    rows, ds = (row + tl.arange(0, BM))[:, None], tl.arange(0, D)[None, :]
    if TMA:
        x = q.load([head, row, 0]).reshape(BM, D)
    else:
        x = tl.load(q + (head * queries + rows) * D + ds, rows < queries, 0.0)
    largest = tl.full((BM,), float("-inf"), tl.float32)
    total = tl.zeros((BM,), tl.float32)
    sums = tl.zeros((BM, D), tl.float32)
    for first in range(0, keys, BN):
        js = first + tl.arange(0, BN)
        if TMA:
            y = k.load([head, first, 0]).reshape(BN, D)
            z = v.load([head, first, 0]).reshape(BN, D)
        elif MASKED:
            places = (head * keys + js[:, None]) * D + ds
            y = tl.load(k + places, js[:, None] < keys, 0.0)
            z = tl.load(v + places, js[:, None] < keys, 0.0)
        else:
            places = (head * keys + first) * D
            within = tl.arange(0, BN)[:, None] * D + ds
            y, z = tl.load(k + places + within), tl.load(v + places + within)
        scores = tl.dot(x, y.T)
        if MASKED:
            scores = tl.where(js[None, :] < keys, scores * scale, float("-inf"))
            larger = tl.maximum(largest, tl.max(scores, 1))
            weights = tl.exp2(scores - larger[:, None])
        else:
            larger = tl.maximum(largest, tl.max(scores, 1) * scale)
            weights = tl.exp2(scores * scale - larger[:, None])
        shrink = tl.exp2(largest - larger)
        total = total * shrink + tl.sum(weights, 1)
        sums = tl.dot(weights.to(x.dtype), z, sums * shrink[:, None])
        largest = larger
    result = (sums / total[:, None]).to(x.dtype)
    if TMA:
        out.store([head, row, 0], result.reshape(1, BM, D))
    else:
        tl.store(out + (head * queries + rows) * D + ds, result, rows < queries)


@dataclasses.dataclass(frozen=True)
class Compiled:
    kernel: Kernel
    # For each argument, what Triton says of its tensor map, if it is one.
    maps: Sequence[Mapping[str, Any] | None]

    def launch(self, groups: int | Sequence[int], *arguments: Argument) -> Counts:
        """Passes the arguments as Triton's launcher does."""
        swizzles = {code: size for size, code in MAP_SWIZZLES.items()}
        values: list[Argument] = []
        for x, layout in zip(arguments, self.maps, strict=True):
            if layout and isinstance(x, np.ndarray):
                values.append(TensorMap(x, layout["block_size"], swizzles[layout["swizzle"]]))
                values += [np.int32(size) for size in x.shape]
                values += [np.int64(stride // x.itemsize) for stride in x.strides]
            else:
                values.append(x)
        scratch = [np.int64(0)] * 2
        return self.kernel.launch(groups, *values, *scratch)


def compile_kernel(
    function: Any,
    types: Sequence[str],
    constants: Mapping[str, object],
    arch: int,
    *,
    aligned: bool = True,
    source: Any = ASTSource,
    **options: int,
) -> Compiled:
    """With `aligned`, Triton may assume that pointers and integers are multiples of 16."""
    signature = dict(
        zip(function.arg_names, [*types, *["constexpr"] * len(constants)], strict=True)
    )
    hints = {
        (i,): [["tt.divisibility", 16]]
        for i, name in enumerate(types)
        if name[0] == "*" or (aligned and name == "i32")
    }
    made = triton.compile(
        source(function, signature, constants, hints), GPUTarget("cuda", arch, 32), options
    )
    layouts = iter(made.metadata.tensordesc_meta or [])
    return Compiled(
        Kernel(made.asm["ptx"], made.metadata.num_warps * 32, made.metadata.shared),
        [next(layouts) if name.startswith("tensordesc") else None for name in types],
    )


def describe(dtype: str, box: Sequence[int], tma: bool) -> str:
    return f"tensordesc<{TYPES[dtype]}{list(box)}>" if tma else f"*{TYPES[dtype]}"


def encode(values: Array, dtype: str) -> Array:
    """As the device stores them. bf16 is rounded towards zero."""
    if dtype == "bf16":
        return (np.ascontiguousarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return np.ascontiguousarray(values, np.float16 if dtype == "f16" else np.float32)


def decode(stored: Array, dtype: str) -> Array:
    return (stored.astype(np.uint32) << 16).view(np.float32) if dtype == "bf16" else stored


@dataclasses.dataclass(frozen=True)
class Product(Compiled):
    dtype: str
    tile: tuple[int, int, int]
    transposed: str

    def run(self, a: Array, b: Array) -> tuple[Array, Counts]:
        """`a` is [m, k] and `b` is [k, n], however the kernel wants them stored."""
        (m, k), n = a.shape, b.shape[1]
        x = encode(a.T if "a" in self.transposed else a, self.dtype)
        y = encode(b.T if "b" in self.transposed else b, self.dtype)
        c = encode(np.full((m, n), np.nan), self.dtype)
        groups = -(-m // self.tile[0]), -(-n // self.tile[1])
        counts = self.launch(groups, x, y, c, np.int32(m), np.int32(n), np.int32(k))
        return decode(c, self.dtype), counts


def make_product(
    dtype: str,
    tile: tuple[int, int, int],
    stages: int,
    warps: int,
    arch: int,
    *,
    tma: bool = False,
    transposed: str = "",
    aligned: bool = True,
    masked: bool = True,
) -> Product:
    """`tile` is (M, N, K). `transposed` names the operands that are stored so: "a", "b" or "ab".

    Unless it is `masked`, the tile must divide the sizes.
    """
    m, n, k = tile
    turn_a, turn_b = "a" in transposed, "b" in transposed
    boxes = [(k, m) if turn_a else (m, k), (n, k) if turn_b else (k, n), (m, n)]
    constants = {"BM": m, "BN": n, "BK": k, "TURN_A": turn_a, "TURN_B": turn_b}
    made = compile_kernel(
        _product_by_tma if tma else _product,
        [*[describe(dtype, box, tma) for box in boxes], "i32", "i32", "i32"],
        constants | {"PRECISION": "ieee" if dtype == "f32" else "tf32", "MASKED": masked},
        arch,
        aligned=aligned,
        num_stages=stages,
        num_warps=warps,
    )
    return Product(made.kernel, made.maps, dtype, tile, transposed)


@dataclasses.dataclass(frozen=True)
class Attention(Compiled):
    dtype: str
    tile: tuple[int, int, int]

    def run(self, q: Array, k: Array, v: Array) -> tuple[Array, Counts]:
        """softmax(q kᵀ / √d) v, where each is [heads, length, d]."""
        (heads, queries, depth), keys = q.shape, k.shape[1]
        tensors = [encode(x, self.dtype) for x in (q, k, v, np.full(q.shape, np.nan))]
        scale = np.float32(np.log2(np.e) / np.sqrt(depth))
        groups = -(-queries // self.tile[0]), heads
        counts = self.launch(groups, *tensors, np.int32(queries), np.int32(keys), scale)
        return decode(tensors[-1], self.dtype), counts


def make_attention(
    dtype: str,
    tile: tuple[int, int, int],
    stages: int,
    warps: int,
    arch: int,
    *,
    tma: bool = False,
    masked: bool = True,
) -> Attention:
    """`tile` is (queries, keys, size of a head). Unless it is `masked`, it must divide the keys."""
    m, n, d = tile
    made = compile_kernel(
        _attention,
        [*[describe(dtype, (1, rows, d), tma) for rows in (m, n, n, m)], "i32", "i32", "fp32"],
        {"BM": m, "BN": n, "D": d, "TMA": tma, "MASKED": masked},
        arch,
        aligned=not masked,
        num_stages=stages,
        num_warps=warps,
    )
    return Attention(made.kernel, made.maps, dtype, tile)
