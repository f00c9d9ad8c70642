"""Bands of images and slices of batches agree with ONNX Runtime. Tiny caches make tiny ones."""

import re
import subprocess

import pytest

from tests.e2e import operators
from tests.e2e.graph import Graph
from tests.e2e.harness import check_graph, save


@pytest.fixture(params=["cpu", "cpu -mcpu=x86-64"], ids=["host", "baseline"])
def target(request):
    return f"--target={request.param} -l1-bytes=4096 -l2-bytes=16384"


def count(statistic, graph, folder, target):
    command = ["tir-compile", save(graph, folder), target, "--mlir-pass-statistics"]
    command += ["-o", folder / "counted.so"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return sum(map(int, re.findall(rf"(\d+) {statistic}", report)))


def conv(g, x, outputs, size=1, **attributes):
    channels = g.shape(x)[1] // attributes.get("group", 1)
    weight = g.weight([outputs, channels, size, size])
    return g.op("Conv", x, weight, g.weight([outputs]), **attributes)


def clip(g, x):
    return g.op("Clip", x, g.constant(g.random.choice([0, -1.5])), g.constant(6))


def slide(g, x):
    """A pooling or a depthwise convolution, of any window."""
    kind = g.random.choice([operators.max_pool, operators.average_pool, None, None])
    if kind:
        return kind(g, x)
    _, channels, *sizes = g.shape(x)
    attributes = operators.window(g, sizes)
    weight = g.weight([channels, 1, *attributes["kernel_shape"]])
    return g.op("Conv", x, weight, group=channels, **attributes)


@pytest.mark.parametrize("round_", range(3))
def test_bands(graph, target, tmp_path, round_):
    g = graph
    sides = [g.random.choice([23, 28, 37]) for _ in "hw"]
    x = g.input([g.size("n", [1, 2], large=3), g.random.randint(1, 3), *sides])
    x = conv(g, x, g.random.choice([16, 20, 48, 72]), 2, pads=[g.random.randint(0, 1)] * 4)
    x = slide(g, clip(g, x) if g.chance(0.7) else x)
    if g.chance(0.5):
        x = g.op("Add", x, g.input(g.shape(x)))
    g.output(conv(g, x, 16) if g.chance(0.5) else x)
    check_graph(g, tmp_path, [target])


def test_inverted_residual_is_chained(target, tmp_path):
    g = Graph("inverted residual")
    x = g.input([1, 4, 30, 27])
    y = clip(g, conv(g, clip(g, conv(g, x, 32)), 32, 3, group=32, pads=[1] * 4))
    g.output(g.op("Add", x, conv(g, y, 4)))
    assert count("layers chained", g, tmp_path, target) == 1
    check_graph(g, tmp_path, [target])


def test_reordered_image_is_not_chained(target, tmp_path):
    """A band of the pooling would need all of the convolution."""
    g = Graph("reordered")
    x = g.op("Transpose", conv(g, g.input([1, 3, 32, 32]), 32), perm=[0, 2, 1, 3])
    g.output(g.op("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4))
    assert count("layers chained", g, tmp_path, target) == 0


def dense(g, x, outputs):
    """Its gain is about 1, so that a stack of them does not amplify rounding."""
    inputs = g.shape(x)[-1]
    return g.op("MatMul", x, g.constant(g.numbers([inputs, outputs]) / inputs**0.5))


# Each leaves the shape as it is. Those from the fourth on mix the items, or tell them apart.
LAYERS = [
    lambda g, x: g.op("Softmax", x, axis=-1),
    lambda g, x: g.op("Add", x, dense(g, g.op("Relu", dense(g, x, 70)), g.shape(x)[-1])),
    lambda g, x: g.op("MatMul", g.op("Softmax", g.op("MatMul", x, transpose(g, x))), x),
    lambda g, x: g.op("Softmax", x, axis=0),
    lambda g, x: g.op("Sub", x, g.op("ReduceMax", x, g.constant([0], "int64"))),
    lambda g, x: g.op("CumSum", x, g.constant(0, "int64")),
    lambda g, x: g.op("Add", x, g.op("Slice", x, *(g.constant([i], "int64") for i in REVERSED))),
]
REVERSED = [-1, -(2**62), 0, -1]


def transpose(g, x):
    return g.op("Transpose", x, perm=[0, 2, 1])


@pytest.mark.parametrize("round_", range(3))
def test_slices(graph, target, tmp_path, round_):
    g = graph
    batch = g.symbol("n", least=1, large=41) if g.chance(0.5) else g.random.choice([9, 26])
    values = [g.input([batch, g.size("m", [3, 20], least=1, large=30), 24])]
    for _ in range(6):
        layer = g.random.choice(LAYERS[:3] if g.chance(0.7) else LAYERS)
        values.append(layer(g, g.op("Tanh", values[-1])))
    g.output(values[-1], *g.random.sample(values[1:-1], g.random.randint(0, 2)))
    check_graph(g, tmp_path, [target])


@pytest.mark.parametrize("batch", ["n", 12])
def test_network_is_sliced(target, tmp_path, batch):
    g = Graph("network")
    x = g.input([g.symbol("n", large=7) if batch == "n" else batch, 3, 12, 12])
    x = g.op("Relu", conv(g, x, 16, 3))
    x = g.op("Concat", conv(g, x, 16), conv(g, x, 16, 3, pads=[1] * 4), axis=1)
    g.output(g.op("Softmax", g.op("Flatten", g.op("GlobalAveragePool", conv(g, x, 16)))))
    assert count("calls made in slices", g, tmp_path, target) >= 4
    check_graph(g, tmp_path, [target])


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (1, 2), (3, 2), (5, 1)])
def test_rows_of_any_image_are_merged(target, tmp_path, size, stride):
    """The last result is flattened, so it is also copied out of its blocked layout."""
    g = Graph("merged rows")
    sides = [g.symbol(name, least=1, large=45) for name in "hw"]
    x = g.input([g.symbol("n", least=1, large=3), 256 // size**2 + 1, *sides])
    x = g.op("Relu", conv(g, x, 48, size, strides=[stride] * 2, pads=[size // 2] * 4))
    x = g.op("Add", conv(g, x, 48), x)
    g.output(g.op("Reshape", x, g.constant([0, 4, -1], "int64")))
    assert count("products whose rows are merged", g, tmp_path, target) == 2
    check_graph(g, tmp_path, [target])
