"""Matrix products, attention, convolutions and pools."""

import numpy as np
import pytest

from tests.lowering.operators.program import (
    FLOATS,
    INF,
    NUMBERS,
    TYPES,
    is_float,
    rounded,
    sample,
    tensor,
    wide,
)


@pytest.mark.parametrize("name", NUMBERS)
def test_matmul(check, dtype):
    def case(n):
        a, b, c = sample(dtype, 2, 1, n, 4), sample(dtype, 3, 4, 19), sample(dtype, 4)
        x, y, z = wide(a), wide(b), wide(c)
        products = {"%a, %b": x @ y, "%a, %c": x @ z, "%c, %b": z @ y, "%c, %c": z @ z}
        expected = {f"matmul {operands}": value for operands, value in products.items()}
        return {"a": a, "b": b, "c": c}, rounded(dtype, expected)

    check(case)


@pytest.mark.parametrize("names", [("ui8", "i8", "i32"), ("f16", "bf16", "f32")], ids="-".join)
def test_widened_products(check, names):
    left, right, result = (TYPES[name] for name in names)

    def case(n):
        a, b, w = sample(left, 2, n, 9), sample(right, 9, 21), sample(right, 4, n, 2)
        x, y, z = (wide(array.astype(result)) for array in [a, b, w])
        window = Window([2], [1], [1, 0], [1])
        expected = {
            f"matmul %a, %b to {names[2]}": x @ y,
            f"conv %a, %w {window} groups 1 to {names[2]}": conv(x, z, window, 1),
        }
        return {"a": a, "b": b, "w": w}, rounded(result, expected)

    check(case, [0, 1, 7])


def attention(q, k, v, mask=0):
    scores = q @ k.swapaxes(-1, -2) * 0.25 + mask
    powers = np.exp(scores - scores.max(-1, keepdims=True, initial=-INF))
    return powers / powers.sum(-1, keepdims=True) @ v


@pytest.mark.parametrize("name", FLOATS)
def test_attention(check, dtype):
    """Two groups of three heads, each group with one head of keys and values."""

    def case(n):
        q, k, v = sample(dtype, 2, 3, n, 16), sample(dtype, 2, 1, n, 16), sample(dtype, 2, 1, n, 5)
        causal = np.triu(np.full((n, n), -INF), 1).astype(dtype)
        few, bias = sample(dtype, 2, 16), sample(dtype, 2, 1, 1, n)
        keys = wide(k), wide(v)
        expected = {
            "attention %q, %k, %v, %causal scale 0.25": attention(wide(q), *keys, wide(causal)),
            "attention %few, %k, %v, %bias scale 0.25": attention(wide(few), *keys, wide(bias)),
            "attention %few, %few, %few scale 0.25": attention(*[wide(few)] * 3),
        }
        inputs = {"q": q, "k": k, "v": v, "causal": causal, "few": few, "bias": bias}
        return inputs, rounded(dtype, expected)

    check(case)


class Window:
    def __init__(self, taps, strides, pads, dilations):
        self.taps, self.strides, self.pads, self.dilations = taps, strides, pads, dilations
        self.before, self.after = np.split(np.array(pads), 2)
        self.spans = (np.array(taps) - 1) * dilations + 1

    def __str__(self):
        return f"strides {self.strides} pads {self.pads} dilations {self.dilations}"

    def select(self, tap, counts):
        """The elements that one tap meets at each of these many positions."""
        starts = np.multiply(tap, self.dilations)
        return (..., *map(slice, starts, starts + np.multiply(counts, self.strides), self.strides))

    def slide(self, x, fill):
        """What each tap sees of the input."""
        pads = [(0, 0), (0, 0), *zip(self.before, self.after, strict=True)]
        padded = np.pad(x, pads, constant_values=fill)
        counts = (padded.shape[2:] - self.spans) // self.strides + 1
        return {tap: padded[self.select(tap, counts)] for tap in np.ndindex(*self.taps)}


WINDOWS = [
    Window([3], [2], [2, 1], [2]),
    Window([3, 2], [1, 2], [1, 0, 1, 1], [1, 1]),
    Window([2, 3, 2], [1, 2, 1], [1, 0, 1, 0, 2, 1], [1, 1, 3]),
]


def conv(x, w, window, groups):
    def convolve(x, w):
        taps = window.slide(x, 0).items()
        return sum(np.einsum("nc...,oc->no...", seen, w[..., *tap]) for tap, seen in taps)

    return np.concatenate(list(map(convolve, np.split(x, groups, 1), np.split(w, groups))), 1)


def conv_transpose(x, w, window, groups, extra):
    def spread(x, w):
        sizes = (np.array(x.shape[2:]) - 1) * window.strides + window.spans + extra
        y = np.zeros((len(x), w.shape[1], *sizes), x.dtype)
        for tap in np.ndindex(*window.taps):
            y[window.select(tap, x.shape[2:])] += np.einsum("nc...,co->no...", x, w[..., *tap])
        return y[..., *map(slice, window.before, sizes - window.after)]

    return np.concatenate(list(map(spread, np.split(x, groups, 1), np.split(w, groups))), 1)


@pytest.mark.parametrize(
    ("name", "rank"),
    [
        ("f32", 1),
        ("f32", 2),
        ("f32", 3),
        ("f64", 1),
        ("f16", 2),
        ("bf16", 1),
        ("i32", 1),
        ("ui8", 2),
    ],
)
def test_windows(check, dtype, rank):
    window = WINDOWS[rank - 1]
    lowest = -INF if is_float(dtype) else np.iinfo(dtype).min

    def case(n):
        inputs = {
            "x": sample(dtype, n, 4, *[5, 6, 11][-rank:]),
            "w": sample(dtype, 4, 4, *window.taps),
            "g": sample(dtype, 4, 2, *window.taps),
        }
        x, w, g = map(wide, inputs.values())
        pool, extra = f"%x window {window.taps} {window}", [1, 0, 1][:rank]
        expected = {f"max_pool {pool}": np.max(list(window.slide(x, lowest).values()), 0)}
        for operands, weight, groups in [("%x, %w", w, 1), ("%x, %g", g, 2)]:
            text = f"{operands} {window} groups {groups}"
            expected[f"conv {text}"] = conv(x, weight, window, groups)
            spread = conv_transpose(x, weight, window, groups, extra)
            expected[f"conv_transpose {text} output_padding {extra}"] = spread
        if is_float(dtype):
            sums, counts = (sum(window.slide(y, 0).values()) for y in [x, np.ones_like(x)])
            expected[f"avg_pool {pool}"] = sums / counts
            expected[f"avg_pool {pool} count_include_pad"] = sums / np.prod(window.taps)
        return inputs, rounded(dtype, expected)

    check(case, [0, 1, 3])


def test_conv_transpose_of_any_width(check):
    window = Window([4], [2], [1, 1], [1])

    def case(n):
        x, w = sample(np.float32, 2, 5, n), sample(np.float32, 5, 3, 4)
        operator = f"conv_transpose %x, %w {window} groups 1 output_padding [0]"
        return {"x": x, "w": w}, {operator: conv_transpose(x, w, window, 1, [0])}

    check(case)


def test_pools_of_any_width_round_up(build):
    """Windows of 3 taps, 2 apart, every 3 elements of a row that is padded by 2 and 1."""
    attributes = "%a window [3] strides [3] pads [2, 1] dilations [2] ceil_mode"
    operators = [f"max_pool {attributes}", f"avg_pool {attributes}"]
    operators.append(f"avg_pool {attributes} count_include_pad")
    result = tensor("1, 1, w floordiv 3 + 1", "float32")
    program = build({"a": tensor("1, 1, w", "float32")}, dict.fromkeys(operators, result))
    for width in [1, 2, 3, 7, 8]:
        x = sample(np.float32, width)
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
