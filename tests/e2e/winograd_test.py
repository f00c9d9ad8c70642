"""Winograd's convolutions agree with ONNX Runtime's direct ones, and keep their stated error."""

import numpy as np
import pytest

from tests.e2e.harness import Compiled, save, tool


def conv(g, x, outputs, pads=(1, 1, 1, 1)):
    return g.op("Conv", x, g.weight([outputs, g.shape(x)[1], 3, 3]), pads=list(pads))


def with_tile(model, tile, target="cpu"):
    """The model as IR, with that tile in all its convolutions."""
    path = model.with_suffix(".mlir")
    tool("tir-translate", "--import-onnx", model, "-o", path)
    tool(
        "tir-opt",
        path,
        f"--tir-set-target=target={target}",
        f"--relax-winograd=tile={tile}",
        "-o",
        path,
    )
    assert "conv.input" in path.read_text()
    return path


def convolve_exactly(x, weight, pads):
    padded = np.pad(x.astype("f8"), [(0, 0), (0, 0), pads[::2], pads[1::2]])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
    return np.einsum("nchwij,ocij->nohw", windows, weight.astype("f8"), optimize=True)


def test_residual_block(graph, check):
    channels = graph.random.choice([32, 40, 64])
    sides = [graph.size(name, [13, 28, 55], least=1, large=41) for name in "hw"]
    x = graph.input([graph.size("n", [1, 2], large=3), channels, *sides])
    inner = graph.op("Relu", conv(graph, graph.op("Tanh", x), graph.random.choice([33, 48])))
    check(graph.op("Relu", graph.op("Add", conv(graph, inner, channels), x)))


@pytest.mark.parametrize("target", ["cpu", "cpu -mcpu=x86-64"])
@pytest.mark.parametrize("tile", [2, 4])
def test_any_shape_and_padding(graph, tile, target, tmp_path):
    pick = graph.random.choice
    sides = [graph.size(name, [3, 4, 7, 30], least=3, large=37) for name in "hw"]
    x = graph.input([graph.size("n", [1, 3], large=2), pick([1, 5, 16, 19]), *sides])
    pads = [pick([0, 1, 3]) for _ in range(4)]
    graph.output(conv(graph, x, pick([1, 7, 32, 35]), pads))
    weight = np.frombuffer(graph.constants[0].raw_data, "f4").reshape(graph.constants[0].dims)
    compiled = Compiled(with_tile(save(graph, tmp_path), tile, target), tmp_path)
    for feed in graph.feeds():
        compiled.check(feed, [convolve_exactly(feed[x], weight, pads).astype("f4")])


@pytest.mark.parametrize(("tile", "bound"), [(2, 2e-6), (4, 1e-5)])
def test_stated_error(graph, tile, bound, tmp_path):
    weight = graph.rng.standard_normal((32, 512, 3, 3), np.float32)
    x = np.maximum(graph.rng.standard_normal((1, 512, 12, 12), np.float32), 0)
    graph.output(graph.op("Conv", graph.input(x.shape), graph.constant(weight), pads=[1] * 4))
    (actual,) = Compiled(with_tile(save(graph, tmp_path), tile), tmp_path).run({"x": x})
    expected = convolve_exactly(x, weight, [1] * 4)
    assert np.abs(actual - expected).max() <= bound * np.abs(expected).max()


def test_without_it_an_infinity_reaches_only_its_windows(graph, tmp_path):
    weight = np.ones((32, 32, 3, 3), np.float32)
    x = np.ones((1, 32, 16, 16), np.float32)
    x[0, 0, 5, 5] = np.inf
    graph.output(graph.op("Conv", graph.input(x.shape), graph.constant(weight), pads=[1] * 4))
    compiled = Compiled(save(graph, tmp_path), tmp_path, "--disable-pass=relax-winograd")
    compiled.check({"x": x}, [convolve_exactly(x, weight, [1] * 4).astype("f4")])
