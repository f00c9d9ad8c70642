"""Fixtures that repeat a test for each way of compiling, and for each seed."""

import os
from pathlib import Path

import pytest

from tests.e2e.graph import Graph
from tests.e2e.harness import GPU, check_graph

SEEDS = int(os.environ.get("TIR_TEST_SEEDS", "3"))

# tir-compile's flags, and the features that this processor needs to run the result.
TARGETS = {
    "host": (["--target=cpu"], set()),
    "baseline": (["--target=cpu -mcpu=x86-64"], {"sse2"}),
    "haswell": (["--target=cpu -mcpu=haswell"], {"avx2", "bmi2", "f16c", "fma", "movbe"}),
    "reference": (["--reference"], set()),
}
if GPU:
    TARGETS = {GPU.split()[0]: ([f"--target={GPU}"], set())}


@pytest.fixture(params=TARGETS)
def flags(request):
    flags, features = TARGETS[request.param]
    if missing := features - set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip(f"this processor lacks {', '.join(sorted(missing))}")
    return flags


@pytest.fixture(params=range(SEEDS), ids="seed{}".format)
def graph(request):
    """An empty graph, seeded by the full name of the case: each target meets other shapes."""
    return Graph(request.node.name)


@pytest.fixture
def check(graph, flags, tmp_path):
    """A function that makes values the results of `graph`, and compares with ONNX Runtime."""

    def check(*results):
        graph.output(*results)
        check_graph(graph, tmp_path, flags)

    return check
