"""Random graphs of broadcasts, views and reductions agree with ONNX Runtime and the plain path."""

import os

import onnx
import pytest

from tests.e2e.harness import Compiled, assert_close, peer, save, without_weights
from tests.e2e.shapes import RandomGraph


@pytest.mark.parametrize("seed", range(int(os.environ.get("TIR_TEST_SEEDS", "60"))))
def test_random_graph(seed, tmp_path):
    graph = RandomGraph(f"shapes {seed}")
    model = save(graph, tmp_path)
    print(onnx.printer.to_text(without_weights(model)))  # Shown if the test fails.
    (tmp_path / "plain").mkdir()
    fast, plain = Compiled(model, tmp_path), Compiled(model, tmp_path / "plain", "--reference")
    onnx_runtime = peer(model)
    for feed in graph.feeds():
        expected = onnx_runtime(feed)
        shapes = {name: value.shape for name, value in feed.items()}
        for compiled in (plain, fast):
            for i, actual in enumerate(compiled.run(feed, len(expected), threads=2)):
                assert_close(actual, expected[i], f"result {i} of {compiled.path} for {shapes}")
