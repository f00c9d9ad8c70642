"""Compiles many operators as one graph, and compares each result with NumPy's."""

import re
import subprocess

import numpy as np
from ml_dtypes import bfloat16

FLOATS = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "bf16": bfloat16}
INTEGERS = {f"i{bits}": np.dtype(f"int{bits}").type for bits in [8, 16, 32, 64]}
INTEGERS |= {f"ui{bits}": np.dtype(f"uint{bits}").type for bits in [8, 16, 32, 64]}
NUMBERS = FLOATS | INTEGERS
TYPES = NUMBERS | {"i1": np.bool_}
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}
NAN, INF = np.nan, np.inf

# Relative and absolute. A narrow float may differ by one rounding, so it must be computed in f32.
TOLERANCES = {
    "f64": (1e-12, 1e-12),
    "f32": (1e-5, 1e-5),
    "f16": (2**-10, 1e-5),
    "bf16": (2**-7, 1e-5),
}


def is_float(dtype):
    return NAMES[np.dtype(dtype)] in FLOATS


def sample(dtype, *shape, seed=0):
    """Floats around 0, or integers from the whole range."""
    generator = np.random.default_rng([seed, *shape])
    if is_float(dtype):
        return np.asarray(generator.standard_normal(shape)).astype(dtype)
    bits = generator.integers(0, 2 if dtype == np.bool_ else 2**64, shape, np.uint64)
    return np.asarray(bits).astype(dtype)


def wide(array):
    """What an expected value is computed from. Integers stay, to wrap around."""
    return array.astype(np.float64) if is_float(array.dtype) else array


def rounded(dtype, expected):
    return {operator: np.asarray(value).astype(dtype) for operator, value in expected.items()}


def tensor(shape, dtype):
    return f"tensor<[{shape}], {NAMES[np.dtype(dtype)]}>"


def tool(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


def stored(type):
    """A .npy file cannot hold bf16, so that travels as its bits."""
    return type.replace("bf16", "ui16")


def write_graph(arguments, results, constants=None):
    """Applies operators, such as "add %a, %b", to arguments. Both map to their types."""
    parameters, lines = [], []
    for name, type in arguments.items():
        if constants:
            lines.append(f"%{name} = relax.constant {type} = dense<{constants[name].tolist()}>")
        elif stored(type) == type:
            parameters.append(f"%{name}: {type}")
        else:
            parameters.append(f"%{name}_bits: {stored(type)}")
            lines.append(f"%{name} = relax.bitcast %{name}_bits to bf16 : {stored(type)}")
    values = []
    for i, (operator, type) in enumerate(results.items()):
        operands = ", ".join(arguments[name] for name in re.findall(r"%(\w+)", operator))
        lines.append(f"%{i} = relax.{operator} {operands and ':'} {operands}")
        if stored(type) != type:
            lines.append(f"%bits{i} = relax.bitcast %{i} to ui16 : {type}")
        values.append(f"%{i}" if stored(type) == type else f"%bits{i}")
    types = stored(", ".join(results.values()))
    lines.append(f"relax.return {', '.join(values)} : {types}")
    return "\n".join([f"relax.func @main({', '.join(parameters)}) -> ({types}) {{", *lines, "}"])


def assert_same(actual, wanted, context):
    assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape), context
    if is_float(wanted.dtype):
        tolerances = TOLERANCES[NAMES[wanted.dtype]]
        np.testing.assert_allclose(wide(actual), wide(wanted), *tolerances, err_msg=context)
    else:
        np.testing.assert_array_equal(actual, wanted, err_msg=context)


class Program:
    def __init__(self, folder, flags, text):
        self.folder = folder
        (folder / "graph.mlir").write_text(text)
        done = tool("tir-compile", folder / "graph.mlir", *flags, "-o", folder / "graph.so")
        assert (done.returncode, done.stderr) == (0, "")

    def run(self, inputs, results=1):
        flags = [f"--output={self.folder}/out{i}.npy" for i in range(results)]
        for i, array in enumerate(inputs):
            np.save(
                self.folder / f"in{i}.npy", array.view("u2") if array.dtype == bfloat16 else array
            )
            flags.append(f"--input={self.folder}/in{i}.npy")
        return tool("tir-run", self.folder / "graph.so", "--threads=2", *flags)

    def check(self, inputs, expected):
        done = self.run(inputs, len(expected))
        assert done.returncode == 0, done.stderr
        for i, (operator, wanted) in enumerate(expected.items()):
            actual = np.load(self.folder / f"out{i}.npy")
            if wanted.dtype == bfloat16:
                actual = actual.view(bfloat16)
            assert_same(actual, wanted, f"{operator} of {[array.shape for array in inputs]}")


def infer_types(at_two, at_three):
    """The types of arrays whose sizes are linear in `n`, from their values at two `n`."""

    def spell(a, b):
        return str(a) if a == b else f"n * {b - a} + {3 * a - 2 * b}".replace("+ -", "- ")

    return {
        name: tensor(", ".join(map(spell, array.shape, at_three[name].shape)), array.dtype)
        for name, array in at_two.items()
    }
