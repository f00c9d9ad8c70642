"""ResNet-18 with seeded weights agrees with ONNX Runtime on PoCL."""

import pytest

from tests.e2e import networks
from tests.e2e.harness import check_graph


@pytest.mark.parametrize("target", ["opencl", "opencl -device=mali"])
def test_resnet18(target, tmp_path):
    g = networks.resnet18()
    check_graph(g, tmp_path, [f"--target={target}", "--dim=batch=1"], [g.feed(batch=1)])
