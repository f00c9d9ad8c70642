"""Writes hand-scheduled kernels briefly, and compiles them with their schedules as written."""

import re

import numpy as np

from tests.e2e.harness import Compiled, assert_close, tool


def expand(text):
    """Adds the buffers' types to loads and destinations, from where the buffers are declared."""
    types = {}

    def visit(match):
        declared, type_, accessed = match.groups()
        if declared:
            types[declared] = type_
            return match[0]
        return f"{match[0]} : {types[accessed]}"

    declaration = r"(%\w+)(?:: | = tir\.(?:alloc|constant)[^<]*?| = tir\.view.*? to )(buffer<.*?>)"
    return re.sub(declaration + r"|(%\w+)\[[^\]]*\]", visit, text)


def compile_kernel(text, folder, flags):
    """Lowers with tir-opt, so that no rule or check changes the kernel, and compiles that text."""
    source, lowered = folder / "kernel.mlir", folder / "lowered.mlir"
    source.write_text(expand(text))
    if flags == ["--reference"]:
        passes = ["--tir-plan-memory", "--tir-to-upstream=reference=true"]
    else:
        target = flags[0].removeprefix("--target=")
        passes = [
            f"--tir-set-target=target={target}",
            "--tir-plan-memory",
            "--tir-specialize-tails",
            "--tir-to-upstream",
        ]
    tool("tir-opt", source, *passes, "-o", lowered)
    return Kernel(lowered, folder, *flags, f"--dump-dir={folder / 'dump'}")


class Kernel(Compiled):
    def expect(self, inputs, *expected):
        """Floats must be close, and integers equal."""
        results = self.run(dict(enumerate(inputs)), len(expected), threads=2)
        context = f"for {[np.shape(value) for value in inputs]}"
        for actual, wanted in zip(results, expected, strict=True):
            if actual.dtype.kind == "f":
                assert_close(actual, np.asarray(wanted), context)
            else:
                np.testing.assert_array_equal(actual, wanted, context, strict=True)

    def assembly(self):
        (listing,) = (self.folder / "dump").glob("*.s")
        return listing.read_text()


def product(m, n, k, rows, columns, lanes=16, dtype="f32"):
    """c = relu(a @ b), in register tiles of rows by columns, with the reduction in steps of 8."""
    box = (
        f"spatial(i0 * {rows} <= i < min(i0 * {rows} + {rows}, {m}),"
        f" j0 * {columns} <= j < min(j0 * {columns} + {columns}, {n}))"
    )
    vector = f"vector(j, {lanes})"
    return f"""
    tir.func @product(%a: buffer<[{m}, {k}], {dtype}>, %b: buffer<[{k}, {n}], {dtype}>,
        out %c: buffer<[{m}, {n}], {dtype}>) {{
      %zero = arith.constant 0.0 : {dtype}
      tir.for parallel j0 < ({n} + {columns - 1}) floordiv {columns} {{
        tir.for parallel i0 < ({m} + {rows - 1}) floordiv {rows} {{
          %acc = tir.alloc origin [i0 * {rows}, j0 * {columns}]
              : buffer<[{rows}, {columns}], {dtype}>
          tir.block "fill" {box} {vector} into %acc[i, j] {{
            tir.yield %zero : {dtype}
          }}
          tir.for k0 < ({k} + 7) floordiv 8 {{
            tir.for k1 < min({k} - k0 * 8, 8) {{
              tir.block "sum" {box} reduce(k0 * 8 + k1 <= r < k0 * 8 + k1 + 1) {vector} add
                  into %acc[i, j] {{
                %x = tir.load %a[i, r]
                %y = tir.load %b[r, j]
                %p = arith.mulf %x, %y : {dtype}
                tir.yield %p : {dtype}
              }}
            }}
          }}
          tir.block "relu" {box} {vector} into %c[i, j] {{
            %x = tir.load %acc[i, j]
            %y = arith.maximumf %x, %zero : {dtype}
            tir.yield %y : {dtype}
          }}
        }}
      }}
    }}"""


def convolution(width, channels=32):
    """A 3 by 3 convolution with no padding, on blocked layouts, in register tiles of 14 by 32."""
    image = "[d0 floordiv 16, d1, d2, d0 mod 16]"
    packed = "[d0 floordiv 32, d1 floordiv 16, d2, d3, d1 mod 16, d0 mod 32]"
    box = (
        "spatial(co_0 * 32 <= co < co_0 * 32 + 32, oh_0 <= oh < oh_0 + 1,"
        f" ow_0 * 14 <= ow < min(ow_0 * 14 + 14, {width}))"
    )
    step = (
        "reduce(ci_0 * 16 + ci_1 <= ci < ci_0 * 16 + ci_1 + 1,"
        " kh_0 <= kh < kh_0 + 1, kw_0 <= kw < kw_0 + 1)"
    )
    return f"""
    tir.func @conv(%x: buffer<[{channels}, {width + 2}, {width + 2}], f32, {image}>,
        %w: buffer<[64, {channels}, 3, 3], f32, {packed}>,
        out %y: buffer<[64, {width}, {width}], f32, {image}>) {{
      tir.for parallel co_0 < 2 {{ tir.for parallel oh_0 < {width} {{
          tir.for ow_0 < {-(-width // 14)} {{
        %acc = tir.alloc origin [co_0 * 32, oh_0, ow_0 * 14]
            : buffer<[32, 1, 14], f32, [d1, d2, d0]>
        tir.block "fill" {box} vector(co, 16) into %acc[co, oh, ow] {{
          %zero = arith.constant 0.0 : f32
          tir.yield %zero : f32
        }}
        tir.for ci_0 < {channels // 16} {{ tir.for kh_0 < 3 {{ tir.for kw_0 < 3 {{
            tir.for ci_1 < 16 {{
          tir.block "conv" {box} {step} vector(co, 16) add into %acc[co, oh, ow] {{
            %a = tir.load %x[ci, oh + kh, ow + kw]
            %b = tir.load %w[co, ci, kh, kw]
            %p = arith.mulf %a, %b : f32
            tir.yield %p : f32
          }}
        }} }} }} }}
        tir.block "copy" {box} vector(co, 16) into %y[co, oh, ow] {{
          %a = tir.load %acc[co, oh, ow]
          tir.yield %a : f32
        }}
      }} }} }}
    }}"""
