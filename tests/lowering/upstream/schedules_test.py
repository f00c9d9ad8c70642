"""Lowers seeded random schedules of one computation, and compares each with NumPy."""

import os
import random

import numpy as np
import pytest

from tests.e2e.conftest import flags  # noqa: F401
from tests.lowering.upstream.kernels import compile_kernel

SEEDS = int(os.environ.get("TIR_TEST_SEEDS", "3"))
NESTS = 6
SIZE_OF = {"i": "m", "j": "n", "k": "l"}
COMBINERS = {"add": np.add, "max": np.maximum, "min": np.minimum}
# The text of each, in which sizes stand in braces, and its value.
INDICES = {
    "j": lambda j, n: j,
    "{n} - 1 - j": lambda j, n: n - 1 - j,
    "j floordiv 2": lambda j, n: j // 2,
}
CONDITIONS = {
    "0 <= i": lambda i, j, k: True,
    "1 <= i": lambda i, j, k: i >= 1,
    "2 <= j and j < 11": lambda i, j, k: (j >= 2) & (j < 11),
    "k <= j + i": lambda i, j, k: k <= j + i,
    "(j + k) mod 3 < 2": lambda i, j, k: (j + k) % 3 < 2,
}


class Nest:
    """y[i, j] = 1, combined over k with `a[i, k] * b[k, index] if condition else -2`."""

    def __init__(self, rng, sizes, dtype):
        self.rng, self.sizes, self.dtype = rng, sizes, dtype
        self.combiner = rng.choice(list(COMBINERS))
        self.index = rng.choice(list(INDICES))
        self.condition = rng.choice(list(CONDITIONS))
        self.tiles = {axis: rng.choice([None, 1, 2, 3, 4, 8, 12, 16]) for axis in "ijk"}

    def expected(self, a, b):
        i, j, k = np.ogrid[: a.shape[0], : b.shape[1], : a.shape[1]]
        products = a[i, k] * b[k, INDICES[self.index](j, b.shape[1])]
        terms = np.where(CONDITIONS[self.condition](i, j, k), products, -2)
        return COMBINERS[self.combiner].reduce(terms, 2, initial=1).astype(a.dtype)

    def loop(self, axis, kinds):
        tile, size = self.tiles[axis], self.sizes[SIZE_OF[axis]]
        if not tile:
            return f"tir.for {axis}0 < 1 {{"
        short = isinstance(size, int) and size <= 3 * tile
        kind = self.rng.choice(kinds + ["unrolled"] * short)
        return f"tir.for {kind} {axis}0 < ({size} + {tile - 1}) floordiv {tile} {{"

    def range(self, axis):
        tile, size = self.tiles[axis], self.sizes[SIZE_OF[axis]]
        if not tile:
            return f"{axis} < {size}"
        return f"{axis}0 * {tile} <= {axis} < min({axis}0 * {tile} + {tile}, {size})"

    def vector(self, axes):
        return f"vector({self.rng.choice(axes)}, {self.rng.choice([1, 2, 4, 8, 16])})"

    def text(self, y):
        rng, t = self.rng, self.dtype
        origin = [f"{axis}0 * {self.tiles[axis] or 0}" for axis in "ij"]
        shape = [self.tiles[axis] or self.sizes[SIZE_OF[axis]] for axis in "ij"]
        layout = rng.choice(["", ", [d1, d0]", ", [d1 floordiv 4, d0, d1 mod 4]"])
        acc = rng.choice([y, f"{y}_tile"])
        box = f"spatial({self.range('i')}, {self.range('j')})"
        suffix, multiply = (".0", "mulf") if t[0] == "f" else ("", "muli")
        copy = f"""tir.block "copy" {box} {self.vector("ij")} into {y}[i, j] {{
              %v = tir.load {acc}[i, j]
              tir.yield %v : {t}
            }}"""
        return f"""
          {" ".join(self.loop(axis, ["", "parallel"]) for axis in rng.sample("ij", 2))}
            {y}_tile = tir.alloc origin [{", ".join(origin)}] : buffer<{shape}, {t}{layout}>
            tir.block "fill" {box} {self.vector("ij")} into {acc}[i, j] {{
              %one = arith.constant 1{suffix} : {t}
              tir.yield %one : {t}
            }}
            {self.loop("k", [""])}
              tir.block "reduce" {box} reduce({self.range("k")})
                  {self.vector("ijjk")} {self.combiner} into {acc}[i, j] {{
                %v = tir.if {self.condition} -> {t} {{
                  %p = tir.load %a[i, k]
                  %q = tir.load %b[k, {self.index.format(**self.sizes)}]
                  %r = arith.{multiply} %p, %q : {t}
                  tir.yield %r : {t}
                }} else {{
                  %other = arith.constant -2{suffix} : {t}
                  tir.yield %other : {t}
                }}
                tir.yield %v : {t}
              }}
            }}
            {copy if acc != y else ""}
          }} }}""".replace("'", "")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_schedules(request, seed, flags, tmp_path):  # noqa: F811
    rng = random.Random(request.node.name)
    sizes = {name: rng.choice([name, rng.randint(1, 7), rng.randint(8, 21)]) for name in "mnl"}
    t, dtype = rng.choice([("f32", np.float32), ("f64", np.float64), ("i16", np.int16)])
    nests = [Nest(rng, sizes, t) for _ in range(NESTS)]

    def buffer(*names):
        return f"buffer<[{', '.join(str(sizes[name]) for name in names)}], {t}>"

    outputs = ", ".join(f"out %y{number}: {buffer('m', 'n')}" for number in range(NESTS))
    body = "".join(nest.text(f"%y{number}") for number, nest in enumerate(nests))
    text = f"tir.func @f(%a: {buffer('m', 'l')}, %b: {buffer('l', 'n')}, {outputs}) {{{body}\n}}"
    kernel = compile_kernel(text, tmp_path, flags)

    # Small integers make every order of a float sum exact.
    values = np.random.default_rng(seed)
    for choices in [[0, 5], [1], [7, 16], [13, 37]]:
        m, n, k = (
            size if isinstance(size, int) else rng.choice(choices) for size in sizes.values()
        )
        a, b = (values.integers(-9, 10, shape).astype(dtype) for shape in [(m, k), (k, n)])
        kernel.expect([a, b], *(nest.expected(a, b) for nest in nests))
