"""The operators that move elements, by their shapes or by indices in tensors."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.lowering.operators.program import INTEGERS, TYPES, rounded, sample, tensor, wide

# Moving an element depends only on its width, and on how its type is held in registers.
MOVED = ["f32", "f16", "bf16", "i64", "ui8", "i1"]


@pytest.mark.parametrize("name", MOVED)
def test_movement(check, dtype):
    def case(n):
        a = sample(dtype, n, 2, 6)
        value = {np.bool_: 1, np.uint8: 200}.get(dtype, -7)
        expected = {
            "reshape %a to [3, 1, n, 4]": a.reshape(3, 1, n, 4),
            "reshape %a to [n, 4, 3]": a.reshape(n, 4, 3),
            "transpose %a axes [2, 0, 1]": a.transpose(2, 0, 1),
            "broadcast_to %a to [2, n, 2, 6]": np.stack([a, a]),
            "concat %a, %a, %a axis 0": np.concatenate([a, a, a]),
            "slice %a begins [n - 1, 1, 5] sizes [n, 1, 3] steps [-1, 1, -2]": a[::-1, 1:, ::-2],
            f"pad %a before [1, 0, -2] after [0, 2, 1] value({value})": np.pad(
                a[..., 2:], [(1, 0), (0, 2), (0, 1)], constant_values=dtype(value)
            ),
            "windows %a window [2, 2] strides [1, 2] dilations [1, 2]": sliding_window_view(
                a, (2, 3), axis=(1, 2)
            )[:, :, ::2, :, ::2],
        }
        for mode in ["edge", "reflect", "wrap"]:
            padded = np.pad(a, [(0, 0), (1, 5), (0, 4)], mode)[..., 2:]
            expected[f"pad_{mode} %a before [0, 1, -2] after [0, 5, 4]"] = padded
        return {"a": a}, expected

    check(case)


def test_pads_repeat_a_dimension_of_any_size(check):
    def case(n):
        a = sample(np.float32, n)
        modes = ["edge", "reflect", "wrap"]
        expected = {f"pad_{m} %a before [5] after [n + 9]": np.pad(a, (5, n + 9), m) for m in modes}
        return {"a": a}, expected | {"iota n * 2": np.arange(2 * n), "size n - 3": np.array(n - 3)}

    check(case, [1, 2, 3, 7, 131])


def get_indices(size, *shape):
    return np.random.default_rng([size, *shape]).integers(-size, size, shape)


@pytest.mark.parametrize("name", MOVED)
def test_takes(check, dtype):
    def case(n):
        a = sample(dtype, 5, 3, 37)
        i, j, k = get_indices(5, n, 2), get_indices(3, n, 1), get_indices(37, 4, 3, n)
        return {"a": a, "i": i, "j": j, "k": k, "one": np.array(-2)}, {
            "take %a, %i axis 0": a[i],
            "take %a, %i axis -1": a[..., i],
            "take %a, %one axis 1": a[:, -2],
            "take_along %a, %k axis 2": np.take_along_axis(a[:4], k, 2),
            "gather %a[%i, %j]": a[i, j],
            "gather %a[%j, %one, %i]": a[j, -2, i],
        }

    check(case)


def test_indices_of_every_type(check):
    def case(n):
        a, inputs = sample(np.float32, 256, 3), {}
        for name, dtype in INTEGERS.items():
            inputs[name] = sample(np.uint8 if name[0] == "u" else np.int8, n).astype(dtype)
        return inputs | {"a": a}, {f"take %a, %{name} axis 0": a[i] for name, i in inputs.items()}

    check(case)


@pytest.mark.parametrize("name", TYPES)
def test_scatters(check, dtype):
    combiners = {"max": np.maximum, "min": np.minimum}
    if dtype != np.bool_:
        combiners |= {"add": np.add, "mul": np.multiply}

    def case(n):
        a, u, v = sample(dtype, 9, 3, 5), sample(dtype, n, 2, 5), sample(dtype, 5)
        i, j = get_indices(9, n, 1), get_indices(3, 2).astype(np.int8)
        replaced, filled = a.copy(), a.copy()
        for row, column in np.ndindex(n, 2):
            replaced[i[row, 0], j[column]] = u[row, column]
        filled[i] = v
        expected = {"scatter %u into %a[%i, %j]": replaced, "scatter %v into %a[%i]": filled}
        for combiner, function in combiners.items():
            combined = wide(a).copy()
            function.at(combined, (i, j), wide(u))
            expected[f"scatter %u {combiner} into %a[%i, %j]"] = combined
        return {"a": a, "u": u, "v": v, "i": i, "j": j}, rounded(dtype, expected)

    check(case)


@pytest.mark.parametrize(
    ("operator", "shape"),
    [
        ("take %a, %i axis 0", "m"),
        ("take_along %a, %i axis 0", "m"),
        ("gather %a[%i]", "m"),
        ("scatter %u into %a[%i]", "n"),
    ],
)
def test_bad_index_names_its_place(build, operator, shape):
    arguments = {"a": tensor("n", "float32"), "i": tensor("m", "int64"), "u": tensor("", "float32")}
    program = build(arguments, {operator: tensor(shape, "float32")})
    message = f"graph.mlir:2: 'relax.{operator.split()[0]}' is given an index outside dimension 0"
    for n, index in [(4, 4), (4, -5), (4, -(2**63)), (4, 2**63 - 1), (0, 0)]:
        done = program.run([sample(np.float32, n), np.int64([0] * 20 + [index]), np.float32(1)])
        assert done.returncode == 1
        assert message in done.stderr


def test_unsigned_index_is_never_negative(build):
    arguments = {"a": tensor("4", "float32"), "i": tensor("1", "uint64")}
    program = build(arguments, {"take %a, %i axis 0": tensor("1", "float32")})
    assert "index outside" in program.run([sample(np.float32, 4), np.uint64([2**64 - 1])]).stderr
