"""The text of every stage parses again, and compiles to the same numbers."""

import re

import numpy as np
import pytest

from tests.e2e import networks
from tests.e2e.harness import Compiled, peer, save, tool


def translate(model):
    text = model.with_suffix(".mlir")
    tool("tir-translate", "--import-onnx", model, "-o", text)
    return text


def without_side_files(text):
    """Weights keep their sizes and hashes, wherever they are stored."""
    return re.sub(r'weights<"[^"]*", offset = \d+', "weights<", text)


def check_stage(g, model, text):
    printed = tool("tir-opt", text)

    # Copies stay beside the original, since the text names its side file by a relative path.
    reprinted = text.with_name("reprinted.mlir")
    tool("tir-opt", text, "-o", reprinted)
    assert without_side_files(tool("tir-opt", reprinted)) == without_side_files(printed)

    windows = text.with_name("windows.mlir")
    windows.write_text(text.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert tool("tir-opt", windows) == printed

    feed = g.feed(batch=3)
    for source in (text, windows):
        Compiled(source, model.parent).check(feed, peer(model)(feed))


@pytest.mark.parametrize("passes", [None, "--relax-to-tir", "--tir-pipeline=target=cpu"])
@pytest.mark.parametrize("network", ["mlp", "resnet"])
def test_stage_of_tir_opt(network, passes, tmp_path):
    g = networks.mlp() if network == "mlp" else networks.resnet([8, 20], side=18, classes=7)
    model = save(g, tmp_path)
    text = translate(model)
    if passes:
        imported, text = text, tmp_path / "stage.mlir"
        tool("tir-opt", imported, passes, "-o", text)
    check_stage(g, model, text)


def test_stages_that_tir_compile_dumps(tmp_path):
    g = networks.mlp()
    model = save(g, tmp_path)
    Compiled(model, tmp_path, f"--dump-dir={tmp_path / 'dump'}")
    stages = sorted((tmp_path / "dump").glob("*.mlir"))
    assert len(stages) >= 3
    for stage in stages:
        print(stage.name)  # Shown if the test fails.
        check_stage(g, model, stage)


def test_example_of_the_demo(tmp_path):
    example, kernels = "examples/mlp/mlp.mlir", tmp_path / "kernels.mlir"
    feed = {"x": np.random.default_rng(0).random((4, 784), np.float32)}
    tool("tir-opt", example, "--relax-to-tir", "-o", kernels)
    expected = Compiled(example, tmp_path, "--reference").run(feed)
    assert np.isfinite(expected).all()
    Compiled(kernels, tmp_path).check(feed, expected)


def test_text_of_resnet18_leaves_out_the_weights(tmp_path):
    assert translate(save(networks.resnet18(), tmp_path)).stat().st_size < 200_000
