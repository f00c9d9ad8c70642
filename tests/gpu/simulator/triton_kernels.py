"""Kernels for Triton beyond the products and attention of benchmarks/gpu/triton_peer.py."""

import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.experimental.gluon.language.nvidia import hopper
from triton.experimental.gluon.language.nvidia.hopper import mbarrier, tma

from benchmarks.gpu.triton_peer import Product, compile_kernel


@triton.jit
def row_statistics(x, softmax, prefix_sums, places, column_sums, n, WIDTH: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, WIDTH)
    values = tl.load(x + row * n + columns, columns < n, float("-inf"))
    weights = tl.exp(values - tl.max(values))
    tl.store(softmax + row * n + columns, weights / tl.sum(weights), columns < n)
    tl.store(prefix_sums + row * n + columns, tl.cumsum(values), columns < n)
    tl.store(places + row, tl.argmax(values, 0))
    tl.atomic_add(column_sums + columns, values, columns < n)


@triton.jit
def normalize_columns(x, out, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    """Its result is transposed."""
    rows, columns = tl.arange(0, ROWS)[:, None], tl.arange(0, COLUMNS)[None, :]
    values = tl.load(x + rows * COLUMNS + columns).to(tl.float32)
    values -= tl.sum(values, 0)[None, :] / ROWS
    values *= tl.rsqrt(tl.sum(values * values, 0) / ROWS)[None, :]
    tl.store(out + columns * ROWS + rows, values.to(tl.float16))


TILE, STAGES = gl.constexpr(64), gl.constexpr(2)


@gluon.jit
def _load_tiles(a, b, xs, ys, full, empty, k):
    row, column = gl.program_id(0) * TILE, gl.program_id(1) * TILE
    for i in range(gl.cdiv(k, TILE)):
        slot = i % STAGES
        mbarrier.wait(empty.index(slot), (i // STAGES & 1) ^ 1)
        mbarrier.expect(full.index(slot), a.block_type.nbytes + b.block_type.nbytes)
        tma.async_copy_global_to_shared(a, [row, i * TILE], full.index(slot), xs.index(slot))
        tma.async_copy_global_to_shared(b, [i * TILE, column], full.index(slot), ys.index(slot))


@gluon.jit
def _multiply_tiles(c, xs, ys, full, empty, k):
    sums = gl.zeros([64, 64], gl.float32, gl.NVMMADistributedLayout([3, 0], [4, 1], [16, 64, 16]))
    for i in range(gl.cdiv(k, TILE)):
        slot = i % STAGES
        mbarrier.wait(full.index(slot), i // STAGES & 1)
        sums = hopper.warpgroup_mma(xs.index(slot), ys.index(slot), sums)
        mbarrier.arrive(empty.index(slot))
    staged = gl.allocate_shared_memory(c.dtype, [TILE, TILE], c.layout, sums.to(c.dtype))
    hopper.fence_async_shared()
    tma.async_copy_shared_to_global(c, [gl.program_id(0) * TILE, gl.program_id(1) * TILE], staged)
    tma.store_wait(0)


@gluon.jit
def _specialized_product(a, b, c, m, n, k):
    xs = gl.allocate_shared_memory(a.dtype, [STAGES, TILE, TILE], a.layout)
    ys = gl.allocate_shared_memory(b.dtype, [STAGES, TILE, TILE], b.layout)
    full = gl.allocate_shared_memory(gl.int64, [STAGES, 1], mbarrier.MBarrierLayout())
    empty = gl.allocate_shared_memory(gl.int64, [STAGES, 1], mbarrier.MBarrierLayout())
    for slot in gl.static_range(STAGES):
        mbarrier.init(full.index(slot), 1)
        mbarrier.init(empty.index(slot), 1)
    gl.warp_specialize(
        [
            (_multiply_tiles, (c, xs, ys, full, empty, k)),
            (_load_tiles, (a, b, xs, ys, full, empty, k)),
        ],
        [1],
        [24],
    )


def make_specialized_product(swizzle_bytes):
    """In Triton's lower-level language, Gluon: one warp only loads, and four only multiply."""
    layout = gl.NVMMASharedLayout(swizzle_bytes, 16, 2)
    types = [*[f"tensordesc<fp16[64, 64],{layout!r}>"] * 3, "i32", "i32", "i32"]
    made = compile_kernel(_specialized_product, types, {}, 90, source=GluonASTSource, maxnreg=128)
    return Product(made.kernel, made.maps, "f16", (64, 64, 64), "")


@triton.jit
def copy_box(source, target, row, column):
    target.store([0, 0], source.load([row, column]))
