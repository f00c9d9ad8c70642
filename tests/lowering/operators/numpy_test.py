"""Runs each family of operators, as text, and compares it with NumPy."""

import itertools
import math
import re
import subprocess

import numpy as np
import pytest

TYPES = {"float32": "f32", "float64": "f64", "int8": "i8", "int32": "i32", "int64": "i64"}
NAN, INF = np.nan, np.inf


def floats(*shape):
    return np.random.default_rng([1, *shape]).standard_normal(shape).astype(np.float32)


def tensor(shape, dtype):
    return f"tensor<[{shape}], {TYPES[np.dtype(dtype).name]}>"


def spell(array):
    return tensor(", ".join(map(str, array.shape)), array.dtype)


def tool(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


class Program:
    """Operators, such as "add %a, %b", that are all applied to arguments of the given types."""

    def __init__(self, folder, flags, types, operators, results):
        self.folder, self.count = folder, len(results)
        arguments = dict(zip(["%a", "%b", "%c", "%d", "%e"], types, strict=False))
        signature = ", ".join(f"{name}: {type}" for name, type in arguments.items())
        lines = [f"relax.func @main({signature}) -> ({', '.join(results)}) {{"]
        for i, operator in enumerate(operators):
            operands = ", ".join(arguments[name] for name in re.findall("%[a-e]", operator))
            lines.append(f"  %{i} = relax.{operator} : {operands}")
        values = ", ".join(f"%{i}" for i in range(self.count))
        lines += [f"  relax.return {values} : {', '.join(results)}", "}"]
        (folder / "graph.mlir").write_text("\n".join(lines))
        done = tool("tir-compile", folder / "graph.mlir", *flags, "-o", folder / "graph.so")
        assert done.returncode == 0, done.stderr

    def run(self, inputs):
        for i, array in enumerate(inputs):
            np.save(self.folder / f"in{i}.npy", array)
        flags = [f"--input={self.folder}/in{i}.npy" for i in range(len(inputs))]
        flags += [f"--output={self.folder}/out{i}.npy" for i in range(self.count)]
        return tool("tir-run", self.folder / "graph.so", *flags)

    def check(self, inputs, expected):
        done = self.run(inputs)
        assert done.returncode == 0, done.stderr
        for i, (name, wanted) in enumerate(expected.items()):
            actual = np.load(self.folder / f"out{i}.npy")
            if wanted.dtype.kind == "i":
                np.testing.assert_array_equal(actual, wanted, err_msg=name, strict=True)
            else:
                np.testing.assert_allclose(actual, wanted, 1e-5, 1e-5, err_msg=name, strict=True)


@pytest.fixture(params=[["--reference"], []], ids=["reference", "optimised"])
def build(request, tmp_path):
    with np.errstate(all="ignore"):
        yield lambda *description: Program(tmp_path, request.param, *description)


@pytest.fixture
def check(build):
    def run(inputs, expected):
        types, results = list(map(spell, inputs)), list(map(spell, expected.values()))
        build(types, expected, results).check(inputs, expected)

    return run


def test_floats(check):
    a = np.float32([NAN, -INF, -100, -1.5, -0.0, 0.25, 2, 100, INF])
    b = np.float32([1, 2, NAN, 3, 0, -0.5, 10, -1, 1])
    expected = {
        "relu %a": np.maximum(a, 0),
        "negative %a": -a,
        "abs %a": abs(a),
        "exp %a": np.exp(a),
        "log %a": np.log(a),
        "sqrt %a": np.sqrt(a),
        "tanh %a": np.tanh(a),
        "erf %a": np.float32([math.erf(x) for x in a]),
        "sigmoid %a": 1 / (1 + np.exp(-a)),
        "subtract %a, %b": a - b,
        "divide %a, %b": a / b,
        "maximum %a, %b": np.maximum(a, b),
        "minimum %a, %b": np.minimum(a, b),
        "power %a, %b": a**b,
    }
    check([a, b], expected)


def test_integers(check):
    a = np.int64([-(2**63), -7, -1, -1, 1, 0, 3, 2**53 + 1])
    b = np.int64([-1, 2, -3, 2**62, -5, 5, 39, 1])
    expected = {
        "abs %a": abs(a),
        "negative %a": -a,
        "multiply %a, %b": a * b,
        "divide %a, %b": np.int64([-(2**63), -3, 0, 0, 0, 0, 0, 2**53 + 1]),
        "power %a, %b": np.int64([0, 49, -1, 1, 1, 0, 3**39, 2**53 + 1]),
        "cast %a to i8": a.astype(np.int8),
        "cast %a to f32": a.astype(np.float32),
    }
    check([a, b], expected)


def test_cast_saturates(check):
    a = np.float32([NAN, -INF, -(2**31), -128.9, -1.9, 127.9, 128, 2**31, INF])
    low, high = -(2**31), 2**31 - 1
    expected = {
        "cast %a to i8": np.int8([0, -128, -128, -128, -1, 127, 127, 127, 127]),
        "cast %a to i32": np.int32([0, low, low, -128, -1, 127, 128, high, high]),
        "cast %a to f64": a.astype(np.float64),
    }
    check([a], expected)


def test_sizes_broadcast_at_run_time(build):
    joined = tensor("max(m, n) * min(min(m, n), 1)", "float32")
    program = build([tensor("m", "float32"), tensor("n", "float32")], ["add %a, %b"], [joined])
    for m, n in itertools.product([0, 1, 2, 37], repeat=2):
        a, b = floats(m), floats(n) * 2
        if m == n or 1 in (m, n):
            program.check([a, b], {f"{m} with {n}": a + b})
        else:
            assert "the sizes m and n differ, and neither is 1" in program.run([a, b]).stderr


def test_matmul(check):
    a, b, c = floats(2, 1, 3, 4), floats(5, 4, 6), floats(4)
    products = {"%a, %b": a @ b, "%a, %c": a @ c, "%c, %b": c @ b, "%c, %c": np.array(c @ c)}
    check([a, b, c], {f"matmul {operands}": value for operands, value in products.items()})


def test_grouped_conv_in_three_dimensions(check):
    x, w = floats(2, 4, 5, 6, 7), floats(6, 2, 2, 3, 2)
    padded = np.pad(x, [(0, 0), (0, 0), (1, 0), (0, 2), (2, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2, 3, 4), axis=(2, 3, 4))
    windows = windows[:, :, :, ::2, :, :, :, ::3]
    groups = zip(np.split(windows, 2, axis=1), np.split(w, 2), strict=True)
    y = np.concatenate([np.einsum("ncdhwijk,ocijk->nodhw", *group) for group in groups], axis=1)
    operator = "conv %a, %b strides [1, 2, 1] pads [1, 0, 2, 0, 2, 1] dilations [1, 1, 3] groups 2"
    check([x, w], {operator: y})


def test_pools_of_any_width_round_up(build):
    """Windows of 3 taps, 2 apart, every 3 elements of a row that is padded by 2 and 1."""
    attributes = "%a window [3] strides [3] pads [2, 1] dilations [2] ceil_mode"
    operators = [f"max_pool {attributes}", f"avg_pool {attributes}"]
    operators.append(f"avg_pool {attributes} count_include_pad")
    result = tensor("1, 1, w floordiv 3 + 1", "float32")
    program = build([tensor("1, 1, w", "float32")], operators, [result] * 3)
    for width in [1, 2, 3, 7, 8]:
        x = floats(width)
        taps = [range(start, start + 5, 2) for start in range(-2, width - 1, 3)]
        inside = [[x[i] for i in window if 0 <= i < width] for window in taps]
        counts = [sum(i <= width for i in window) for window in taps]
        rows = [
            [max(values) for values in inside],
            [np.mean(values) for values in inside],
            [sum(values) / count for values, count in zip(inside, counts, strict=True)],
        ]
        expected = {name: np.float32([[row]]) for name, row in zip(operators, rows, strict=True)}
        program.check([x.reshape(1, 1, -1)], expected)


def test_reductions(check):
    a, b, c = floats(3, 4, 5) - 9, np.int8([[127, 127, 126], [-128, -128, -127]]), floats(2, 0)
    expected = {
        "sum %a axes [-1, 0]": a.sum((0, 2)),
        "mean %a axes [1] keep_dims": a.mean(1, keepdims=True),
        "max %a axes [0, 1, 2]": np.array(a.max()),
        "min %b axes [1]": b.min(1),
        "mean %b axes [1]": np.int8([126, -127]),
        "sum %c axes [1]": c.sum(1),
        "max %c axes [1]": c.max(1, initial=-INF),
    }
    check([a, b, c], expected)


def test_normalization(check):
    x, logits = floats(2, 3, 4), np.float32([[1000, 999, -INF], [-1000, -1001, -1002]])
    scale, mean, variance = floats(3, 3)[0], floats(3, 3)[1], abs(floats(3))
    normal = (x - mean[:, None]) / np.sqrt(variance[:, None] + 0.25)
    powers = np.exp(logits - logits.max(1, keepdims=True))
    expected = {
        "batch_norm %a, %b, %b, %c, %d epsilon 0.25": (normal + 1) * scale[:, None],
        "softmax %e axis -1": powers / powers.sum(1, keepdims=True),
    }
    check([x, scale, mean, variance, logits], expected)


def test_movement_at_any_batch(build):
    operators = {
        "reshape %a to [3, 1, n, 4]": ("3, 1, n, 4", lambda a: a.reshape(3, 1, len(a), 4)),
        "reshape %a to [n, 4, 3]": ("n, 4, 3", lambda a: a.reshape(len(a), 4, 3)),
        "transpose %a axes [2, 0, 1]": ("6, n, 2", lambda a: a.transpose(2, 0, 1)),
        "broadcast_to %a to [2, n, 2, 6]": ("2, n, 2, 6", lambda a: np.stack([a, a])),
        "concat %a, %a, %a axis 0": ("n * 3, 2, 6", lambda a: np.concatenate([a, a, a])),
        "slice %a begins [n - 1, 1, 5] sizes [n, 1, 3] steps [-1, 1, -2]": (
            "n, 1, 3",
            lambda a: a[::-1, 1:, ::-2],
        ),
        "pad %a before [1, 0, -2] after [0, 2, 1] value(7)": (
            "n + 1, 4, 5",
            lambda a: np.pad(a[..., 2:], [(1, 0), (0, 2), (0, 1)], constant_values=7),
        ),
    }
    results = [tensor(shape, "float32") for shape, _ in operators.values()]
    program = build([tensor("n, 2, 6", "float32")], operators, results)
    for n in [0, 1, 7]:
        a = floats(n, 2, 6)
        program.check([a], {name: function(a) for name, (_, function) in operators.items()})
