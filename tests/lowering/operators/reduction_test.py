"""Reductions, running sums, orders and normalisations."""

import numpy as np
import pytest

from tests.lowering.operators.program import (
    FLOATS,
    INF,
    NAN,
    NUMBERS,
    TYPES,
    is_float,
    rounded,
    sample,
    wide,
)


def with_ties(dtype, *shape):
    """Each value is likely to repeat, and floats include all the special ones."""
    values = sample(dtype, 40)
    if is_float(dtype):
        values[:6] = [NAN, -NAN, INF, -INF, 0.0, -0.0]
    return np.random.default_rng(shape).choice(values, shape)


def mean(x, axis):
    if is_float(x.dtype):
        return x.sum(axis) / x.shape[axis]
    sums = x.sum(axis, np.int64 if x.dtype.kind == "i" else np.uint64)
    count = sums.dtype.type(x.shape[axis])
    return (sums - np.fmod(sums, count)) // count


@pytest.mark.parametrize("name", NUMBERS)
def test_sums_and_products(check, dtype):
    def case(n):
        a = sample(dtype, 3, n, 5)
        b = (1 + wide(a) / 16).astype(dtype) if is_float(dtype) else a | 1
        x, y = wide(a), wide(b)
        expected = {
            "sum %a axes [-1, 0]": x.sum((0, 2)),
            "sum %a axes [1] keep_dims": x.sum(1, keepdims=True),
            "sum %a axes []": x,
            "mean %a axes [1]": mean(x, 1),
            "product %b axes [1, 2]": y.prod((1, 2)),
            "cumsum %a axis 1": x.cumsum(1),
            "cumprod %b axis -1": y.cumprod(-1),
        }
        return {"a": a, "b": b}, rounded(dtype, expected)

    check(case)


@pytest.mark.parametrize("name", ["f16", "bf16"])
def test_narrow_floats_accumulate_in_f32(check, dtype):
    """Summed in their own type, ones would stop counting at 2048 or at 256."""

    def case(n):
        a, image = np.ones(n, dtype), np.ones((1, n, 1), dtype)
        expected = {
            "sum %a axes [0]": n,
            "mean %a axes [0]": 1,
            "cumsum %a axis 0": np.arange(1, n + 1),
            "matmul %a, %a": n,
            "softmax %a axis 0": np.full(n, 1 / n),
            "scatter %a add into %a[%i]": np.r_[n + 1, np.ones(n - 1)],
            "conv %x, %x strides [1] pads [0, 0] dilations [1] groups 1": [[[n]]],
        }
        return {"a": a, "x": image, "i": np.zeros(n, np.int8)}, rounded(dtype, expected)

    check(case, [5000])


def argsort(x, axis, descending):
    keys = x if not descending else -x if is_float(x.dtype) else ~x
    return np.argsort(keys, axis, kind="stable")


@pytest.mark.parametrize("name", TYPES)
def test_orders(check, dtype):
    if is_float(dtype):
        low, high = -INF, INF
    else:
        low, high = (0, 1) if dtype == np.bool_ else (np.iinfo(dtype).min, np.iinfo(dtype).max)

    def case(n):
        a = with_ties(dtype, n, 19)
        x = wide(a)
        extrema = {
            "max %a axes [0]": x.max(0, initial=low),
            "min %a axes [0, 1]": x.min(initial=high),
            "max %a axes [1] keep_dims": x.max(1, keepdims=True),
        }
        return {"a": a}, rounded(dtype, extrema) | {
            "argmax %a axis 1": x.argmax(1),
            "argmin %a axis -1 keep_dims last": 18 - x[:, ::-1].argmin(1, keepdims=True),
            "argsort %a axis 0": argsort(x, 0, descending=False),
            "argsort %a axis 1 descending": argsort(x, 1, descending=True),
        }

    check(case)


def test_orders_of_a_long_vector(check):
    """A sort that took quadratic time would not end."""

    def case(n):
        a = sample(np.float32, n)
        return {"a": a}, {
            "argsort %a axis 0 descending": argsort(a, 0, descending=True),
            "argmin %a axis 0": np.array(a.argmin()),
            "argmax %a axis 0 last": np.array(n - 1 - a[::-1].argmax()),
        }

    check(case, [1, 1_000_003])


def softmax(x, axis):
    powers = np.exp(x - x.max(axis, keepdims=True, initial=-INF))
    return powers / powers.sum(axis, keepdims=True)


def normalise(x, axes):
    count = np.prod([x.shape[axis] for axis in axes])
    centred = x - x.sum(axes, keepdims=True) / count
    return centred / np.sqrt((centred**2).sum(axes, keepdims=True) / count + 0.25)


@pytest.mark.parametrize("name", FLOATS)
def test_normalisations(check, dtype):
    def case(n):
        a, b, c = sample(dtype, n, 3, 37), sample(dtype, 37), sample(dtype, 3, 1)
        d, e = sample(dtype, 3), abs(sample(dtype, 3, seed=1))
        x, mean, variance = wide(a), wide(d)[:, None], wide(e)[:, None]
        expected = {
            "softmax %a axis -1": softmax(x, -1),
            "softmax %a axis 0": softmax(x, 0),
            "layer_norm %a, %b, %c axis -1 epsilon 0.25": normalise(x, (2,)) * wide(b) + wide(c),
            "layer_norm %a, %c axis 1 epsilon 0.25": normalise(x, (1, 2)) * wide(c),
            "layer_norm %a axis 0 epsilon 0.25": normalise(x, (0, 1, 2)),
            "batch_norm %a, %e, %d, %d, %e epsilon 0.25": (x - mean)
            / np.sqrt(variance + 0.25)
            * variance
            + mean,
        }
        return {"a": a, "b": b, "c": c, "d": d, "e": e}, rounded(dtype, expected)

    check(case)


def test_normalisations_are_stable(check):
    def case(n):
        logits = np.float32([[1e30, 0, -INF], [-1000, -1001, -1002], [-INF] * 3, [0, NAN, 1]])
        # The sum is exact in f32, but the squares of these elements are not.
        offset = np.tile(np.float32([[1e5 - 1, 1e5 + 1]]), (n, 16))
        expected = {
            "softmax %a axis 1": softmax(wide(logits), 1),
            "layer_norm %b axis 1 epsilon 0.25": normalise(wide(offset), (1,)),
        }
        return {"a": logits, "b": offset}, rounded(np.float32, expected)

    check(case, [7])
