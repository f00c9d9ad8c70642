"""Element-wise, reducing and moving operators agree with ONNX Runtime for random shapes."""

from tests.e2e import operators
from tests.e2e.graph import RAGGED


def tensor(g, symbols="abcd"):
    """An input whose leading sizes may be symbols. The higher its rank, the smaller its sizes."""
    rank = g.random.randint(1, 4)
    choices = RAGGED if rank <= 2 else RAGGED[:10]
    leading = [g.size(name, choices, large=1031 if rank <= 2 else 67) for name in symbols[:rank]]
    return g.input(leading + g.random.choices(choices, k=rank - len(leading)))


def test_elementwise(graph, check):
    x = operators.binary(graph, tensor(graph))
    check(operators.binary(graph, operators.unary(graph, x)))


def test_reduce_mean(graph, check):
    graph.opset = graph.random.choice([13, 18])
    check(operators.reduce_mean(graph, tensor(graph)))


def test_softmax(graph, check):
    graph.opset = graph.random.choice([11, 13, 20])
    check(operators.softmax(graph, tensor(graph)))


def test_transpose_and_concat(graph, check):
    x = tensor(graph)
    check(operators.transpose(graph, x), operators.concat(graph, x))


def test_reshape_and_flatten(graph, check):
    x = tensor(graph, symbols="a")
    check(operators.reshape(graph, x), operators.flatten(graph, x))
