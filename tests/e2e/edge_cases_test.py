"""Values and sizes that compilers are known to get wrong. NumPy gives the expected results."""

import numpy as np

from tests.e2e.graph import Graph
from tests.e2e.harness import Compiled, save


def test_nan_survives_relu_and_max(flags, tmp_path):
    g = Graph("nan")
    a, b = g.input([1, 19, 6, 10]), g.input([1, 19, 6, 10])
    pool = g.op("MaxPool", a, kernel_shape=[2, 2], strides=[2, 2])
    g.output(g.op("Relu", a), g.op("Max", a, b), g.op("Min", a, b), pool)
    feed = g.feed()
    x, y = feed.values()
    for value in (x, y):
        places = g.rng.random(value.shape) < 0.2
        value[places] = g.rng.choice([np.nan, np.inf, -np.inf], places.sum())
    pooled = x.reshape(1, 19, 3, 2, 5, 2).max(axis=(3, 5))
    expected = [np.maximum(x, 0), np.maximum(x, y), np.minimum(x, y), pooled]
    Compiled(save(g, tmp_path), tmp_path, *flags).check(feed, expected)


def test_nan_stays_in_its_row_through_a_product_and_relu(flags, tmp_path):
    g = Graph("fused nan")
    weight = g.numbers([21, 37])
    g.output(g.op("Relu", g.op("MatMul", g.input([13, 21]), g.constant(weight))))
    x = g.numbers([13, 21])
    x[0, 0] = x[12, 20] = np.nan
    Compiled(save(g, tmp_path), tmp_path, *flags).check({"x": x}, [np.maximum(x @ weight, 0)])


def test_softmax_of_large_and_masked_values(flags, tmp_path):
    g = Graph("softmax")
    g.output(g.op("Softmax", g.input([3, 37])))
    x = g.numbers([3, 37]) + np.float32([[1e4], [-1e4], [0]])
    x[2, ::2] = -np.inf
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    expected = powers / powers.sum(axis=1, keepdims=True)
    Compiled(save(g, tmp_path), tmp_path, *flags).check({"x": x}, [expected])


def test_size_that_is_one_at_run_time_broadcasts(flags, tmp_path):
    g = Graph("broadcast")
    g.output(g.op("Sub", g.input([3, "n"]), g.input([3, "m"])))
    compiled = Compiled(save(g, tmp_path), tmp_path, *flags)
    for n, m in [(37, 37), (37, 1), (1, 37), (1, 1), (0, 1), (1, 0)]:
        feed = g.feed(n=n, m=m)
        compiled.check(feed, [np.subtract(*feed.values())])
