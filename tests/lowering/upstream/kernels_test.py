"""Runs hand-scheduled kernels that take each path of the lowering, and compares with NumPy."""

import re
import subprocess

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.e2e.conftest import flags  # noqa: F401
from tests.lowering.upstream.kernels import compile_kernel, convolution, product

SIZES = [0, 1, 7, 16, 37, 131]


@pytest.fixture
def build(flags, tmp_path):  # noqa: F811
    return lambda text: compile_kernel(text, tmp_path, flags)


def floats(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


@pytest.mark.parametrize(
    ("m", "n", "k", "rows", "columns", "lanes"), [(13, 107, 19, 6, 64, 16), (5, 21, 8, 2, 24, 8)]
)
def test_ragged_product(build, m, n, k, rows, columns, lanes):
    a, b = floats(m, k), floats(k, n)
    build(product(m, n, k, rows, columns, lanes)).expect([a, b], np.maximum(a @ b, 0))


def test_dynamic_product(build):
    kernel = build(product("m", "n", "k", 3, 16, lanes=8, dtype="f64"))
    for m, n, k in [(0, 5, 5), (5, 0, 5), (5, 5, 0), (1, 1, 1), (6, 32, 8), (7, 43, 19)]:
        a, b = floats(m, k, dtype=np.float64), floats(k, n, dtype=np.float64)
        kernel.expect([a, b], np.maximum(a @ b, 0))


def test_blocked_convolution(build):
    x, w = floats(32, 19, 19), floats(64, 32, 3, 3)
    y = np.einsum("ihwkl,oikl->ohw", sliding_window_view(x, (3, 3), (1, 2)), w)

    def blocked(image):
        return image.reshape(-1, 16, *image.shape[1:]).transpose(0, 2, 3, 1).copy()

    packed = w.reshape(2, 32, 2, 16, 3, 3).transpose(0, 2, 4, 5, 3, 1).copy()
    build(convolution(17)).expect([blocked(x), packed], blocked(y))


@pytest.mark.parametrize("n", ["n", "27"])
def test_strides(build, n):
    indices = {
        "i": lambda i, n: i,
        f"{n} - 1 - i": lambda i, n: n - 1 - i,
        "i * 2": lambda i, n: i * 2,
        f"({n} - 1 - i) * 2": lambda i, n: (n - 1 - i) * 2,
        "i * 3 + 2": lambda i, n: i * 3 + 2,
        "i floordiv 3": lambda i, n: i // 3,
        f"(i * 5 - 7) mod {n}": lambda i, n: (i * 5 - 7) % max(n, 1),
        f"(i * {n}) floordiv ({n} + 1)": lambda i, n: i * n // (n + 1),
        f"min(i, {n} floordiv 2)": lambda i, n: np.minimum(i, n // 2),
    }
    # The rows of `y` are contiguous, and those of `t` are its columns.
    blocks = "".join(
        f"""
        tir.block "row{row}" spatial(i < {n}) vector(i, 8) into %y[{row}, i], %t[i, {row}] {{
          %v = tir.load %x[{index}]
          tir.yield %v, %v : f32, f32
        }}"""
        for row, index in enumerate(indices)
    )
    kernel = build(f"""
      tir.func @f(%like: buffer<[{n}], f32>, %x: buffer<[{n} * 3], f32>,
          out %y: buffer<[9, {n}], f32>, out %t: buffer<[{n}, 9], f32>) {{
        {blocks}
      }}""")
    for size in SIZES if n == "n" else [27]:
        x = floats(size * 3)
        y = np.stack([x[index(np.arange(size), size)] for index in indices.values()])
        kernel.expect([floats(size), x], y, y.T)


def test_transpose_with_a_dynamic_stride(build):
    kernel = build("""
      tir.func @f(%x: buffer<[m, n], f32>, out %y: buffer<[n, m], f32>,
          out %z: buffer<[n, m], f32>) {
        tir.block "gather" spatial(j < n, i < m) vector(i, 4) into %y[j, i] {
          %v = tir.load %x[i, j]
          tir.yield %v : f32
        }
        tir.block "scatter" spatial(j < n, i < m) vector(j, 4) into %z[j, i] {
          %v = tir.load %x[i, j]
          tir.yield %v : f32
        }
      }""")
    for shape in [(0, 3), (3, 0), (1, 1), (7, 13)]:
        x = floats(*shape)
        kernel.expect([x], x.T, x.T)


def test_padding(build):
    kernel = build("""
      tir.func @f(%x: buffer<[m, n], f32>, %by: f32, out %y: buffer<[m + 2, n + 5], f32>) {
        tir.block "pad" spatial(i < m + 2, j < n + 5) vector(j, 8) into %y[i, j] {
          %v = tir.if 1 <= i and i < m + 1 -> f32 {
            %w = tir.if 3 <= j and j < n + 3 -> f32 {
              %a = tir.load %x[i - 1, j - 3]
              %last = tir.load %x[i - 1, n - 1]
              %s = arith.addf %a, %last : f32
              tir.yield %s : f32
            } else {
              %j = tir.index j
              %f = arith.sitofp %j : i64 to f32
              tir.yield %f : f32
            }
            tir.yield %w : f32
          } else {
            tir.yield %by : f32
          }
          tir.yield %v : f32
        }
      }""")
    for n in SIZES:
        x = floats(3, n)
        y = np.full((5, n + 5), 2.5, np.float32)
        y[1:-1] = np.arange(n + 5)
        y[1:-1, 3:-2] = x + x[:, -1:]
        kernel.expect([x, np.float32(2.5)], y)


def test_inactive_lanes_touch_no_memory(build):
    far = 1 << 44
    kernel = build(f"""
      tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[19], f32>) {{
        tir.block "far" spatial(i < 19) vector(i, 8) into %y[i] {{
          %zero = arith.constant 0.0 : f32
          %v = tir.if i < n and i * i < 1 -> f32 {{
            %a = tir.load %x[i * {far}]
            %b = tir.load %x[(i floordiv 8) * {far} + (1 - n) * {far}]
            %c = tir.load %x[i + (1 - n) * {far}]
            %s = arith.addf %a, %b : f32
            %t = arith.addf %s, %c : f32
            tir.yield %t : f32
          }} else {{
            tir.yield %zero : f32
          }}
          tir.yield %v : f32
        }}
        tir.block "empty" spatial(i < 8) reduce(k < n - 1) vector(i, 8) add into %y[i + {far}] {{
          %one = arith.constant 1.0 : f32
          tir.yield %one : f32
        }}
        tir.block "empty.scalar" spatial(i < 8) reduce(k < n - 1) add into %y[i + {far}] {{
          %one = arith.constant 1.0 : f32
          tir.yield %one : f32
        }}
      }}""")
    y = np.zeros(19, np.float32)
    kernel.expect([floats(0)], y)
    y[0] = 6
    kernel.expect([np.float32([2])], y)


@pytest.mark.parametrize("n", ["n", "43", "9001"])
@pytest.mark.parametrize("combiner", ["add", "max"])
def test_reduction_along_the_lanes(build, n, combiner):
    reduce, start = {"add": (np.add, 0.0), "max": (np.maximum, -1000.0)}[combiner]
    kernel = build(f"""
      tir.func @f(%x: buffer<[3, {n}], f32>, out %y: buffer<[3], f32>, out %z: buffer<[3], f32>) {{
        tir.block "fill" spatial(i < 3) vector(i, 4) into %y[i], %z[i] {{
          %start = arith.constant {start} : f32
          tir.yield %start, %start : f32, f32
        }}
        tir.block "whole" spatial(i < 3) reduce(k < {n}) vector(k, 8) {combiner} into %y[i] {{
          %v = tir.load %x[i, k]
          tir.yield %v : f32
        }}
        tir.for k0 < ({n} + 15) floordiv 16 {{
          tir.block "tiled" spatial(i < 3) reduce(k0 * 16 <= k < min(k0 * 16 + 16, {n}))
              vector(k, 8) {combiner} into %z[i] {{
            %v = tir.load %x[i, k]
            tir.yield %v : f32
          }}
        }}
      }}""")
    for size in SIZES if n == "n" else [int(n)]:
        x = -np.abs(floats(3, size)) - 1
        y = reduce.reduce(x, 1, initial=start)
        kernel.expect([x], y, y)


def test_reductions_that_cannot_stay_in_registers(build):
    kernel = build("""
      tir.func @f(%x: buffer<[9], i32>, out %y: buffer<[17], i32>, out %z: buffer<[9], i32>) {
        %one = arith.constant 1 : i32
        tir.block "fill.y" spatial(i < 17) vector(i, 8) into %y[i] {
          tir.yield %one : i32
        }
        tir.block "collide" spatial(i < 9, j < 9) vector(j, 8) add into %y[i + j] {
          %a = tir.load %x[i]
          %b = tir.load %x[j]
          %p = arith.muli %a, %b : i32
          tir.yield %p : i32
        }
        tir.block "fill.z" spatial(i < 9) vector(i, 8) into %z[i] {
          %a = tir.load %x[i]
          tir.yield %a : i32
        }
        tir.for unrolled step < 3 {
          tir.block "double" spatial(i < 9) vector(i, 8) add into %z[i] {
            %a = tir.load %z[i]
            tir.yield %a : i32
          }
        }
      }""")
    x = np.arange(9, dtype=np.int32) - 3
    kernel.expect([x], np.convolve(x, x) + 1, x * 8)


def test_point_sees_the_store_of_another(build):
    kernel = build("""
      tir.func @f(%x: buffer<[9], i32>, out %y: buffer<[1], i32>) {
        tir.block "first" into %y[0] {
          %a = tir.load %x[0]
          tir.yield %a : i32
        }
        tir.block "rest" spatial(1 <= i < 9) vector(i, 8) into %y[0] {
          %a = tir.load %y[0]
          %b = tir.load %x[i]
          %s = arith.addi %a, %b : i32
          tir.yield %s : i32
        }
      }""")
    kernel.expect([np.arange(9, dtype=np.int32)], np.int32([36]))


def test_ragged_constant(build):
    w = np.arange(50 * 11, dtype=np.float32).reshape(50, 11)
    kernel = build(f"""
      tir.func @f(%x: buffer<[50], f32>, out %y: buffer<[11], f32>) {{
        %w = tir.constant buffer<[50, 11], f32> = dense<{w.tolist()}>
        tir.block "fill" spatial(j < 11) vector(j, 8) into %y[j] {{
          %zero = arith.constant 0.0 : f32
          tir.yield %zero : f32
        }}
        tir.block "sum" spatial(j < 11) reduce(k < 50) vector(j, 8) add into %y[j] {{
          %a = tir.load %x[k]
          %b = tir.load %w[k, j]
          %p = arith.mulf %a, %b : f32
          tir.yield %p : f32
        }}
      }}""")
    kernel.expect([floats(50)], floats(50) @ w)


@pytest.mark.parametrize("bits", [8, 64])
def test_integers_have_no_undefined_results(build, bits):
    t, dtype = f"i{bits}", np.dtype(f"int{bits}")
    ops = ["divsi", "remsi", "floordivsi", "ceildivsi", "shli", "shrsi"]
    blocks = "".join(
        f"""
        tir.block "{op}" spatial(i < n) vector(i, 16) into %y[{row}, i] {{
          %p = tir.load %a[i]
          %q = tir.load %b[i]
          %r = arith.{op} %p, %q : {t}
          tir.yield %r : {t}
        }}"""
        for row, op in enumerate(ops)
    )
    kernel = build(f"""
      tir.func @f(%a: buffer<[n], {t}>, %b: buffer<[n], {t}>, %x: buffer<[7], f32>,
          out %y: buffer<[6, n], {t}>, out %z: buffer<[7], {t}>) {{
        {blocks}
        tir.block "cast" spatial(i < 7) vector(i, 4) into %z[i] {{
          %f = tir.load %x[i]
          %r = arith.fptosi %f : f32 to {t}
          tir.yield %r : {t}
        }}
      }}""")
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = np.array([low, -7, -1, 0, 1, 2, 7, bits, high], dtype)
    a, b = np.repeat(values, len(values)), np.tile(values, len(values))
    with np.errstate(all="ignore"):
        rest = np.fmod(a, b)
        y = [(a - rest) // b, rest, a // b, a // b + (a % b != 0), a << b, a >> b]
    x = np.float32([np.nan, np.inf, -np.inf, 1e30, -1e30, 2.9, -2.9])
    kernel.expect([a, b, x], np.stack(y), np.array([0, high, low, high, low, 2, -2], dtype))


def test_parallel_loops_and_each_kind_of_memory(build):
    kernel = build("""
      tir.func private @scale(%x: buffer<[k], f32>, %by: buffer<[3], f32>,
          out %y: buffer<[k], f32>) {
        tir.block "scale" spatial(i < k) vector(i, 8) into %y[i] {
          %a = tir.load %x[i]
          %b = tir.load %by[i mod 3]
          %p = arith.mulf %a, %b : f32
          tir.yield %p : f32
        }
      }
      tir.func @f(%x: buffer<[n, n], f32>, out %y: buffer<[n, n], f32>) {
        %by = tir.constant buffer<[3], f32> = dense<[1.0, 2.0, 3.0]>
        %copy = tir.alloc : buffer<[3], f32>
        tir.block "copy" spatial(i < 3) vector(i, 4) into %copy[i] {
          %a = tir.load %by[i]
          tir.yield %a : f32
        }
        %scaled = tir.alloc : buffer<[n * n], f32>
        %flat = tir.view %x : buffer<[n, n], f32> to buffer<[n * n], f32>
        tir.call @scale(%flat, %copy) into(%scaled)
            : buffer<[n * n], f32>, buffer<[3], f32> -> buffer<[n * n], f32>
        tir.for parallel i < n {
          %row = tir.alloc : buffer<[n], f32>
          tir.for parallel j < n {
            tir.block "row" into %row[j] {
              %a = tir.load %scaled[i * n + j]
              tir.yield %a : f32
            }
          }
          tir.block "flip" spatial(j < n) vector(j, 8) into %y[i, j] {
            %a = tir.load %row[n - 1 - j]
            tir.yield %a : f32
          }
        }
        tir.for parallel i < n {
          tir.for parallel j < i {
            tir.block "triangle" into %y[i, j] {
              %zero = arith.constant 0.0 : f32
              tir.yield %zero : f32
            }
          }
        }
      }""")
    for n in SIZES:
        x = floats(n, n)
        by = np.resize(np.float32([1, 2, 3]), (n, n))
        kernel.expect([x], np.triu((x * by)[:, ::-1]))


def test_checked_access(build, tmp_path):
    kernel = build("""
      tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[8], f32>) {
        tir.for parallel i0 < 2 {
          tir.block "head" spatial(i0 * 4 <= i < i0 * 4 + 4) vector(i, 4) into %y[i] {
            %v = tir.load checked %x[i]
            tir.yield %v : f32
          }
        }
      }""")
    kernel.expect([floats(8)], floats(8))
    np.save(tmp_path / "short.npy", floats(7))
    command = ["tir-run", kernel.path, f"--input={tmp_path / 'short.npy'}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert (
        "kernel.mlir:5: block \"head\" reads at [i], outside 'x', a buffer<[n], f32>" in done.stderr
    )


@pytest.mark.parametrize(
    ("text", "cpu", "accumulators"),
    [
        (product(60, 128, 256, 6, 64), "skylake-avx512", 24),
        (product(60, 128, 256, 6, 16, lanes=8), "haswell", 12),
        (convolution(56, channels=64), "skylake-avx512", 28),
    ],
    ids=["6x64", "6x16", "14x32"],
)
def test_register_tile_stays_in_registers(tmp_path, text, cpu, accumulators):
    assembly = compile_kernel(text, tmp_path, [f"--target=cpu -mcpu={cpu}"]).assembly()
    (loop,) = [block for block in re.split(r"\n\.LBB|\tj[a-z]+\t", assembly) if "vfmadd" in block]
    instructions = re.findall(r"^\t(v\w+)\t([^#\n]*)", loop, re.MULTILINE)
    assert sum(name.startswith("vfmadd") for name, _ in instructions) % accumulators == 0
    for name, operands in instructions:
        is_load = re.fullmatch(r"vmov[au]ps|vbroadcastss", name) and re.search(
            r"\), %[yz]mm", operands
        )
        assert is_load or name.startswith("vfmadd"), loop
    assert "%rsp" not in loop, loop
    assert not re.search(r"%[yz]mm.*%rsp|%rsp.*%[yz]mm", assembly)
