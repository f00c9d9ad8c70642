"""Convolution and pooling agree with ONNX Runtime for random shapes and attributes."""

from tests.e2e import operators
from tests.e2e.graph import RAGGED


def image(g, rank=None, channels=RAGGED):
    rank = rank or g.random.randint(1, 2)
    sides = [g.size(name, [1, 2, 5, 7, 14, 19, 28], least=1, large=67) for name in "hw"[:rank]]
    return g.input([g.size("n", [1, 1, 2, 3], large=19), g.random.choice(channels), *sides])


def test_conv_1d(graph, check):
    check(operators.conv(graph, image(graph, 1), grouped=graph.chance(0.3)))


def test_conv_2d(graph, check):
    check(operators.conv(graph, image(graph, 2)))


def test_grouped_conv_2d(graph, check):
    check(operators.conv(graph, image(graph, 2, [2, 6, 9, 16, 17, 32]), grouped=True))


def test_max_pool(graph, check):
    check(operators.max_pool(graph, image(graph)))


def test_average_pool(graph, check):
    check(operators.average_pool(graph, image(graph)))


def test_global_average_pool(graph, check):
    check(operators.global_average_pool(graph, image(graph)))
