"""Triton's PTX gives NumPy's results on the simulator, with no hazard."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.gpu.program import Tensor, assert_close, make_inputs
from benchmarks.gpu.ptx import TensorMap
from benchmarks.gpu.triton_peer import compile_kernel, make_attention, make_product
from tests.gpu.simulator import triton_kernels
from tests.gpu.simulator.removal import find_unmissed


def make(*shapes):
    return make_inputs([Tensor("", shape, "f32") for shape in shapes], {})


def check_product(product, m, n, k):
    a, b = make((m, k), (k, n))
    c, counts = product.run(a, b)
    assert_close(c, a.astype(np.float64) @ b, product.dtype)
    return counts


def check_attention(attention, heads, queries, keys):
    depth = attention.tile[2]
    q, k, v = make((heads, queries, depth), (heads, keys, depth), (heads, keys, depth))
    weights = np.exp(q.astype(np.float64) @ k.swapaxes(1, 2) / np.sqrt(depth))
    expected = weights / weights.sum(-1, keepdims=True) @ v
    assert_close(attention.run(q, k, v)[0], expected, attention.dtype, roundings=4)


# The architecture, whether it copies by TMA, and what its PTX must hold.
WAYS = {
    "sm_80": (80, False, ["mma.sync", "cp.async.cg", "ldmatrix"]),
    "sm_90": (90, False, ["wgmma.mma_async", "cp.async.cg"]),
    "sm_90_tma": (90, True, ["wgmma.mma_async", "cp.async.bulk.tensor", "mbarrier.try_wait"]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("dtype", "transposed", "tile", "stages", "warps"),
    [
        ("f16", "", (128, 128, 64), 3, 8),
        ("f16", "a", (64, 32, 32), 4, 4),
        ("f16", "b", (64, 256, 16), 2, 4),
        ("bf16", "", (128, 16, 32), 3, 4),
        ("bf16", "ab", (64, 64, 64), 3, 4),
        ("tf32", "b", (64, 64, 32), 3, 4),
        ("tf32", "a", (64, 32, 16), 2, 4),
    ],
)
def test_product_that_no_tile_divides(way, dtype, transposed, tile, stages, warps):
    arch, tma, opcodes = WAYS[way]
    product = make_product(dtype, tile, stages, warps, arch, tma=tma, transposed=transposed)
    # Neither ldmatrix nor wgmma transposes 32 bits, so Triton takes other ways there.
    if (dtype, transposed) != ("tf32", "a"):
        assert [opcode for opcode in opcodes if opcode not in product.kernel.ptx] == []
    check_product(product, 144, 80, 304)


@pytest.mark.parametrize(("dtype", "arch"), [("f16", 80), ("bf16", 90), ("f32", 80)])
def test_product_of_odd_sizes(dtype, arch):
    check_product(make_product(dtype, (64, 32, 16), 3, 4, arch, aligned=False), 67, 35, 77)


@pytest.mark.parametrize("swizzle_bytes", [32, 64, 128])
def test_product_with_a_warp_that_only_loads(swizzle_bytes):
    product = triton_kernels.make_specialized_product(swizzle_bytes)
    assert "setmaxnreg" in product.kernel.ptx
    check_product(product, 72, 88, 328)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("dtype", "tile", "stages", "warps"),
    [("f16", (128, 64, 64), 3, 8), ("bf16", (64, 32, 32), 2, 4)],
)
def test_attention(way, dtype, tile, stages, warps):
    arch, tma, opcodes = WAYS[way]
    attention = make_attention(dtype, tile, stages, warps, arch, tma=tma)
    assert [opcode for opcode in [*opcodes, "shfl"] if opcode not in attention.kernel.ptx] == []
    check_attention(attention, 2, 131, 277)


@pytest.mark.parametrize("arch", [80, 90])
def test_reductions_of_rows(arch):
    types = ["*fp32", "*fp32", "*fp32", "*i32", "*fp32", "i32"]
    made = compile_kernel(triton_kernels.row_statistics, types, {"WIDTH": 512}, arch, aligned=False)
    (x,) = make((5, 333))
    softmax, prefix_sums, places, sums = x * 0, x * 0, np.zeros(5, np.int32), x[0] * 0
    made.launch(5, x, softmax, prefix_sums, places, sums, np.int32(333))
    assert_close(softmax, np.exp(x) / np.exp(x).sum(1, keepdims=True), "f32")
    np.testing.assert_array_equal(prefix_sums, x.cumsum(1))
    np.testing.assert_array_equal(places, x.argmax(1))
    np.testing.assert_array_equal(sums, x.sum(0))


@pytest.mark.parametrize("arch", [80, 90])
def test_reductions_of_columns(arch):
    sizes = {"ROWS": 128, "COLUMNS": 32}
    made = compile_kernel(triton_kernels.normalize_columns, ["*fp16"] * 2, sizes, arch)
    (x,) = make((128, 32))
    out = np.zeros((32, 128), np.float16)
    made.launch(1, x.astype(np.float16), out)
    assert_close(out, ((x - x.mean(0)) / x.std(0)).T, "f16")


@pytest.mark.parametrize("fill", [0, np.nan])
@pytest.mark.parametrize(("row", "column"), [(-3, -4), (15, 8), (40, 0)])
def test_tma_fills_what_is_out_of_bounds(row, column, fill):
    types = ["tensordesc<fp32[8, 16]>"] * 2 + ["i32"] * 2
    kernel = compile_kernel(triton_kernels.copy_box, types, {}, 90, aligned=False).kernel
    (x,) = make((20, 20))
    out = np.ones((8, 16), np.float32)
    sizes = [np.int32(0), np.int32(0), np.int64(0), np.int64(0)]
    maps = [TensorMap(x, (8, 16), 64, fill != 0), *sizes, TensorMap(out, (8, 16), 64), *sizes]
    kernel.launch(1, *maps, np.int32(row), np.int32(column), np.int64(0), np.int64(0))
    padded = np.pad(x, 32, constant_values=fill)
    np.testing.assert_array_equal(out, padded[row + 32 :, column + 32 :][:8, :16])


# Triton places more barriers than it needs, and a group of copies for each operand. The numbers
# say how many of each kind can go, one at a time. Every other must be missed.
@pytest.mark.parametrize(
    ("way", "spare"),
    [
        ("sm_80", {"bar.sync": 1, "cp.async.commit_group": 1}),
        ("sm_90", {"bar.sync": 2, "cp.async.commit_group": 1}),
        ("sm_90_tma", {"bar.sync": 16}),
        ("no_copies", {"bar.sync": 2}),
        ("specialized", {"bar.sync": 5, "barrier.sync": 4, "bar.warp.sync": 3}),
    ],
)
def test_a_product_misses_what_is_removed(way, spare):
    if way == "specialized":
        product = triton_kernels.make_specialized_product(128)
    else:
        arch, tma, _ = WAYS.get(way, WAYS["sm_90"])
        product = make_product("f16", (64, 64, 32), 3, 4, arch, tma=tma, aligned=way in WAYS)

    def run(ptx):
        check_product(replace(product, kernel=replace(product.kernel, ptx=ptx)), 64, 64, 320)

    assert Counter(x.opcode for x in find_unmissed(product.kernel.ptx, run)) == spare


@pytest.mark.parametrize("way", WAYS)
def test_a_product_reads_each_sector_once(way):
    arch, tma, _ = WAYS[way]
    counts = check_product(make_product("f16", (64, 64, 32), 3, 4, arch, tma=tma), 64, 64, 320)
    assert (counts.sectors_read, counts.sectors_written) == (2 * 64 * 320 // 16, 64 * 64 // 16)
    assert counts.bank_conflicts == 0
