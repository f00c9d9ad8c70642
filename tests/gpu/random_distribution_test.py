"""Any distribution of a kernel's blocks gives NumPy's results, with no race.

Each case draws a kernel, its sizes, and a schedule with caches, scopes and a pipeline. The inputs
are small integers, whose sums are exact in any order. TIR_TEST_CASES sets the number of cases of
each kind, and TIR_TEST_SEED the first.
"""

import os
import random

import numpy as np
import pytest

from benchmarks.gpu.program import DTYPES, ToolError, call, tool

FIRST = int(os.environ.get("TIR_TEST_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("TIR_TEST_CASES", "10")))
# A cache grows to the span of its reader, and must fit in shared memory.
MAX_THREADS, MAX_SPAN = 96, 64


class Case(random.Random):
    """A kernel under construction, and its schedule. Its result is `y`."""

    def __init__(self, seed):
        super().__init__(seed)
        self.sizes, self.types, self.inputs = {}, {}, {}
        self.lines, self.steps = [], []
        # The absolute error.
        self.allowed = 0
        self.targets = [self.choice(["cuda", "cuda", "cuda -arch=sm_70 -shuffles=false"]), "opencl"]

    def chance(self, percent):
        return self.randrange(100) < percent

    def size(self, name, *values):
        """A constant or a symbol."""
        value = self.choice(values)
        size = name if self.chance(40) else str(value)
        self.sizes[size] = value
        return size

    def buffer(self, name, shape, dtype):
        self.types[name] = f"buffer<[{', '.join(shape)}], {dtype}>"
        if name != "y":
            self.lines.append(f"%{name} = tir.alloc : {self.types[name]}")

    def input(self, name, shape, dtype):
        self.types[name] = f"buffer<[{', '.join(shape)}], {dtype}>"
        values = np.random.default_rng(self.randrange(1000))
        self.inputs[name] = values.integers(-4, 5, [self.sizes[x] for x in shape]).astype(
            DTYPES[dtype]
        )
        return self.inputs[name].astype(np.float64)

    def at(self, name, indices):
        return f"%{name}[{indices}] : {self.types[name]}"

    def block(self, name, head, dtype, *ops):
        """The ops' results are %0, %1 and so on, and the last is yielded."""
        body = [f"  %{number} = {op}" for number, op in enumerate(ops)]
        self.lines += [f'tir.block "{name}" {head} {{', *body]
        self.lines += [f"  tir.yield %{len(ops) - 1} : {dtype}", "}"]
        self.step(f'find_block "{name}"', f"%{name}")

    def step(self, text, results=""):
        self.steps.append(f"{results and results + ' = '}transform.tir.{text}")

    def draw_digits(self, axes):
        """Up to four, in any order. Their span may be less or more than a tile."""
        digits, reach, threads = [], dict.fromkeys(axes, 1), 1
        for _ in range(self.randint(1, 4)):
            axis, count = self.choice([*axes, *axes, "*"]), self.choice([2, 2, 3, 4, 5, 8, 32])
            stride = 1 if axis == "*" else reach[axis] * self.choice([1, 1, 1, 2, 3, 4])
            if threads * count <= MAX_THREADS and stride * count <= MAX_SPAN:
                threads, reach[axis] = threads * count, stride * count
                digits.append(f"* {count}" if axis == "*" else f"{axis} {count} by {stride}")
        self.shuffle(digits)
        return f"[{', '.join(digits)}]"

    def distribute(self, block, axes, percent=100):
        if self.chance(percent):
            self.step(f"distribute %{block} {self.draw_digits(axes)}")

    def share(self, block, percent):
        if self.chance(percent):
            self.step(f'set_scope %{block} to "shared"')

    def tile_size(self):
        return self.choice([2, 3, 4, 8, 8, 12, 16])

    def text(self):
        arguments = [f"%{name}: {self.types[name]}" for name in self.inputs]
        return "\n".join(
            [
                f"tir.func @kernel({', '.join(arguments)}, out %y: {self.types['y']}) {{",
                *self.lines,
                "}",
                "module attributes {transform.with_named_sequence} {",
                "transform.named_sequence @__transform_main(%root: !transform.any_op) {",
                *self.steps,
                "transform.yield",
                "} }",
            ]
        )


def arith(name, dtype):
    return f"arith.{name}{dtype[0]}"


def elementwise(c):
    """The consumer reads its producer in place, shifted or mirrored."""
    dtype = c.choice(["f32", "f32", "f16", "i8", "i64"])
    m, n = c.size("m", 1, 7, 16, 19), c.size("n", 1, 13, 32, 37)
    x, bias = c.input("x", [m, n], dtype), c.input("bias", [n], dtype)
    c.buffer("t", [m, n], dtype)
    c.buffer("y", [m, n], dtype)
    add = f"{arith('add', dtype)} %0, %1 : {dtype}"
    loads = [f"tir.load {c.at('x', 'i, j')}", f"tir.load {c.at('bias', 'j')}"]
    c.block("T", f"spatial(i < {m}, j < {n}) into {c.at('t', 'i, j')}", dtype, *loads, add)
    mirrors = c.chance(30)
    loads[0] = f"tir.load {c.at('t', f'i, {n} - 1 - j' if mirrors else 'i, j')}"
    c.block("Y", f"spatial(i < {m}, j < {n}) into {c.at('y', 'i, j')}", dtype, *loads, add)

    c.step(f"tile %Y [i by {c.tile_size()}, j by {c.tile_size()}]", "%i, %j")
    c.step("compute_at %T, %j")
    c.share("T", 30)
    is_cached = c.chance(50)
    if is_cached:
        c.step('cache_read %T of "x" at %j', "%copy")
        c.share("copy", 70)
        c.distribute("copy", "ij", 50)
    c.distribute("T", "ij", 50)
    c.distribute("Y", "ij")
    if is_cached and c.chance(50):
        c.step(f"pipeline %j by {c.randint(2, 4)}")
    else:
        c.step('bind %j to "block.y"')
    c.step('bind %i to "block.x"')
    return (x + bias)[:, :: -1 if mirrors else 1] + bias


def reduction(c):
    """Each row's result is added to its elements."""
    dtype = c.choice(["f32", "f32", "f64", "i32"])
    combiner = c.choice(["add", "add", "max", "min"])
    m, n = c.size("m", 1, 5, 8, 11), c.size("n", 1, 9, 32, 45, 300)
    x = c.input("x", [m, n], dtype)
    c.buffer("r", [m], dtype)
    c.buffer("y", [m, n], dtype)
    first = c.randint(-3, 3)
    fill = f"arith.constant {first}{'.0' * (dtype[0] == 'f')} : {dtype}"
    c.block("init", f"spatial(i < {m}) into {c.at('r', 'i')}", dtype, fill)
    head = f"spatial(i < {m}) reduce(k < {n}) {combiner} into {c.at('r', 'i')}"
    c.block("R", head, dtype, f"tir.load {c.at('x', 'i, k')}")
    loads = [f"tir.load {c.at('x', 'i, j')}", f"tir.load {c.at('r', 'i')}"]
    add = f"{arith('add', dtype)} %0, %1 : {dtype}"
    c.block("Y", f"spatial(i < {m}, j < {n}) into {c.at('y', 'i, j')}", dtype, *loads, add)

    c.step(f"tile %Y [i by {c.choice([1, 2, 3, 4, 8])}]", "%i")
    c.step("compute_at %R, %i")
    c.share("R", 30)
    if c.chance(50):
        c.step(f"tile %R [k by {c.tile_size()}]", "%k")
        if c.chance(70):
            c.step('cache_read %R of "x" at %k', "%copy")
            c.share("copy", 70)
            c.distribute("copy", "ik", 50)
            if c.chance(70):
                c.step(f"pipeline %k by {c.randint(2, 4)}")
    c.distribute("init", "i", 20)
    c.distribute("R", "ikk")
    c.distribute("Y", "ij", 60)
    c.step('bind %i to "block.x"')
    reduce = {"add": np.sum, "max": np.max, "min": np.min}[combiner]
    return x + reduce(x, 1, keepdims=True, initial=first)


def write_product(c, dtype, most):
    """Either factor may come transposed. Returns the result."""
    m, n = c.size("m", 5, 16, 19, most), c.size("n", 3, 16, 24, 35)
    length = c.size("l", 2, 16, 29, 40, 72)
    factors, ops = [], []
    wide = "f32" if dtype in ("f16", "bf16") else dtype
    for name, shape, axes in [("a", [m, length], "ik"), ("b", [length, n], "kj")]:
        order = c.choice([1, 1, -1])
        values = c.input(name, shape[::order], dtype)
        factors.append(values if order == 1 else values.T)
        ops.append(f"tir.load {c.at(name, ', '.join(axes[::order]))}")
    if wide != dtype:
        ops += [f"arith.extf %{number} : {dtype} to f32" for number in (0, 1)]
    ops.append(f"{arith('mul', wide)} %{len(ops) - 2}, %{len(ops) - 1} : {wide}")
    c.buffer("y", [m, n], wide)
    box, into = f"spatial(i < {m}, j < {n})", f"into {c.at('y', 'i, j')}"
    c.block("init", f"{box} {into}", wide, f"arith.constant 1{'.0' * (wide[0] == 'f')} : {wide}")
    c.block("Y", f"{box} reduce(k < {length}) add {into}", wide, *ops)
    return factors[0] @ factors[1] + 1


def schedule_product(c, tile, instruction=""):
    """Tensor cores need their sums in registers, and wgmma its right factor in shared memory."""
    c.step("tile %Y [i by {}, j by {}, k by {}]".format(*tile), "%i, %j, %k")
    c.step("compute_at %init, %j")
    if instruction or c.chance(75):
        c.step("cache_write %Y at %j", "%store")
        c.distribute("store", "ij", 0 if instruction else 30)
    needed = [False, instruction == "wgmma"]
    cached = [number for number in (0, 1) if needed[number] or c.chance(75)]
    for number in cached:
        c.step(f"cache_factor %Y, {number}", f"%factor{number}")
        c.share(f"factor{number}", 100 if needed[number] else 70)
        c.distribute(f"factor{number}", ["ik", "kj"][number], 0 if instruction else 40)
    if cached and c.chance(70):
        c.step(f"pipeline %k by {c.randint(2, 4)}")
    c.step('bind %i to "block.y"')
    c.step('bind %j to "block.x"')


def product(c):
    expected = write_product(c, c.choice(["f32", "f32", "f16", "i32"]), 21)
    tile = [c.tile_size() for _ in "ijk"]
    schedule_product(c, tile)
    c.distribute("Y", "iijjk")
    return expected


def tensor_cores(c):
    is_wgmma = c.chance(40)
    instruction = "wgmma" if is_wgmma else "mma"
    dtype = c.choice(["f16", "bf16"] if is_wgmma else ["f16", "bf16", "f32"])
    c.targets = [f"cuda -arch={'sm_90a' if is_wgmma else 'sm_80'} -tf32=true"]
    expected = write_product(c, dtype, 131)
    tile = [c.choice([16, 24, 64, 128]), c.choice([8, 16, 20, 32, 48]), c.choice([8, 16, 32, 40])]
    schedule_product(c, tile, instruction)
    # A sum of unknown length is emptied into memory, and idle warps then keep it out of registers.
    idle = [] if "l" in c.sizes else ["* 2"]
    if is_wgmma:
        digits = c.choice([[], ["i 2 by 64"], idle])
    else:
        digits = [
            f"i {c.randint(1, 3)} by {c.choice([16, 32])}",
            f"j {c.randint(1, 3)} by {c.choice([8, 16, 24])}",
            *c.choice([[], [], idle]),
        ]
        c.shuffle(digits)
    c.step(f'distribute %Y [{", ".join(digits)}] using "{instruction}"')
    return expected


def online_softmax(c):
    """Sums with weights that are not normalized. Some rows start with minus infinity."""
    m, n = c.size("m", 1, 5, 11), c.size("n", 1, 9, 32, 45)
    x, v = c.input("x", [m, n], "f32"), c.input("v", [n], "f32")
    x[::2, : x.shape[1] // 2] = c.inputs["x"][::2, : x.shape[1] // 2] = -np.inf
    for name, shape in [("top", [m]), ("w", [m, n]), ("t", [m]), ("y", [m])]:
        c.buffer(name, shape, "f32")
    rows, logit = f"spatial(i < {m})", f"tir.load {c.at('x', 'i, k')}"
    top, t, w = c.at("top", "i"), c.at("t", "i"), c.at("w", "i, k")
    c.block("lowest", f"{rows} into {top}", "f32", "arith.constant 0xFF800000 : f32")
    c.block("M", f"{rows} reduce(k < {n}) max into {top}", "f32", logit)
    ops = [logit, f"tir.load {top}", "arith.subf %0, %1 : f32", "math.exp %2 : f32"]
    c.block("W", f"spatial(i < {m}, k < {n}) into {w}", "f32", *ops)
    c.block("zero", f"{rows} into {t}", "f32", "arith.constant 0.0 : f32")
    ops = [f"tir.load {w}", f"tir.load {c.at('v', 'k')}", "arith.mulf %0, %1 : f32"]
    c.block("T", f"{rows} reduce(k < {n}) add into {t}", "f32", *ops)
    c.block("Y", f"{rows} into {c.at('y', 'i')}", "f32", f"tir.load {t}")

    c.step(f"tile %Y [i by {c.choice([1, 3, 4])}]", "%i")
    for block in "TWM":
        c.step(f"compute_at %{block}, %i")
    c.step(f"online_softmax %M by {c.tile_size()}", "%k")
    if c.chance(50):
        c.step("cache_factor %T, 1", "%copy")
        c.share("copy", 100)
        c.step(f"pipeline %k by {c.randint(2, 3)}")
    for block, percent in [("M", 50), ("W", 30), ("T", 100)]:
        c.distribute(block, "ikk", percent)
    c.step('bind %i to "block.x"')
    c.allowed = 1e-4
    return np.exp(x - x.max(1, keepdims=True)) @ v


def run(target, artifact, inputs, folder):
    if target != "opencl":
        return call(["tir-run", artifact], inputs, folder)
    oclgrind, command = ["oclgrind", "--data-races"], ["tir-run", "--kernel-cache=none", artifact]
    try:
        return call([*oclgrind, *command], inputs, folder)
    except ToolError as error:
        # Oclgrind lacks some intrinsics that its own optimizer introduces, but is slow without it.
        if "Undefined external function: llvm." not in str(error):
            raise
    return call([*oclgrind, "--build-options", "-cl-opt-disable", *command], inputs, folder)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", [elementwise, reduction, product, tensor_cores, online_softmax])
def test_results(kind, seed, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMULATED_STRICT", "1")
    case = Case(seed)
    expected = kind(case)
    source, artifact = tmp_path / "case.mlir", tmp_path / "case.so"
    source.write_text(case.text())
    print(case.text(), case.sizes)
    for target in case.targets:
        tool("tir-compile", source, f"--target={target}", "-o", artifact)
        actual = run(target, artifact, list(case.inputs.values()), tmp_path)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=case.allowed, err_msg=target)
