"""The trained ResNet-18 agrees with ONNX Runtime, however PyTorch exported it."""

from pathlib import Path

import numpy as np
import pytest

from tests.e2e.harness import check_file


@pytest.mark.parametrize(
    ("name", "batches"),
    [
        ("resnet18", [1, 3, 8]),
        ("resnet18_static", [1]),
        ("resnet18_legacy", [1, 3]),
        ("resnet18_legacy_unfolded", [1, 3]),
    ],
)
def test_resnet18(name, batches, tmp_path):
    model = Path.home() / f".cache/tir/models/{name}.onnx"
    assert model.exists(), "run ./dev test --models, which exports the models"
    rng = np.random.default_rng(0)
    feeds = [{"image": rng.standard_normal((n, 3, 224, 224), np.float32)} for n in batches]
    check_file(model, tmp_path, ["--target=cpu"], feeds)
