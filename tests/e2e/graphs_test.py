"""Random graphs agree with ONNX Runtime, whatever fusion, layouts and the memory plan do."""

import math

import pytest

from tests.e2e import operators as ops
from tests.e2e.graph import RAGGED, is_fixed

ON_ANY = [ops.unary, ops.binary, ops.transpose, ops.concat, ops.flatten, ops.reduce_mean]
ON_ROWS = [ops.matmul, ops.reshape]
ON_IMAGES = [ops.conv] * 5 + [ops.batch_norm, ops.max_pool, ops.average_pool]


def join(g, x, values):
    """Combines `x` with a value of the same shape, perhaps itself."""
    shape = g.shape(x)
    other = g.random.choice([value for value in values if g.shape(value) == shape])
    return g.op(g.random.choice(["Add", "Max"]), x, other)


def grow(g, x, values):
    shape = g.shape(x)
    # A size that derives from a symbol has no name to declare a further input with.
    if not shape or not all(isinstance(size, int) or size in g.symbols for size in shape):
        return ops.unary(g, x)
    # Softmax magnifies the rounding errors of large values, so it gets small ones.
    choices = [*ON_ANY, lambda g, x: ops.softmax(g, g.op("Tanh", x))]
    choices += [lambda g, x: join(g, x, values)] * 2
    if len(shape) >= 2 and is_fixed(shape[1:]):
        choices += ON_ROWS
        if len(shape) == 4 and math.prod(shape[2:]) < 1000:
            choices += [*ON_IMAGES, ops.global_average_pool]
    return g.random.choice(choices)(g, x)


@pytest.mark.parametrize("batch", ["fixed", "dynamic"])
def test_random_graph(batch, graph, check):
    g = graph
    n = g.symbol("n", large=19) if batch == "dynamic" else g.random.randint(1, 3)
    values = [g.input([n, g.random.choice(RAGGED[:12]), *g.random.choices(range(3, 13), k=2)])]
    for _ in range(g.random.randint(4, 9)):
        values.append(grow(g, values[-1] if g.chance(0.8) else g.random.choice(values), values))
    read = {operand for node in g.nodes for operand in node.input}
    check(*[value for value in values[1:] if value not in read or g.chance(0.1)])
