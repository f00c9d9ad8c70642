"""Whole networks with seeded weights agree with ONNX Runtime."""

from tests.e2e import networks
from tests.e2e.harness import check_graph


def test_resnet18_compiled_once_runs_at_any_batch(tmp_path):
    g = networks.resnet18()
    check_graph(g, tmp_path, [], [g.feed(batch=batch) for batch in (1, 3, 8)])


def test_small_resnet(flags, tmp_path):
    check_graph(networks.resnet([12, 12, 20], side=29, classes=7), tmp_path, flags)


def test_mlp(flags, tmp_path):
    check_graph(networks.mlp(), tmp_path, flags)


def test_mlp_with_its_batch_fixed(tmp_path):
    g = networks.mlp()
    check_graph(g, tmp_path, ["--dim=batch=5"], [g.feed(batch=5)])
