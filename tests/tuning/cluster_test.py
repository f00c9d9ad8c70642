"""A Ray cluster of two nodes on loopback tunes a model, and loses a node on the way."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ray.cluster_utils import Cluster

import tir
import tir.cluster
from tests.deploy.conftest import PREFIX
from tests.e2e import networks
from tests.tuning.runs import records

TRIALS = 64


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PREFIX / "lib/python3/dist-packages"))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps it to loopback.
    monkeypatch.setenv("RAY_health_check_period_ms", "500")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("RAY_TMPDIR", folder)
        cluster = Cluster()
        node = {"num_cpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 80_000_000}
        try:
            cluster.add_node(**node, resources={"tir": 1}, include_dashboard=False)
            yield cluster, cluster.add_node(**node, resources={"tir": 1})
        finally:
            cluster.shutdown()


def test_a_node_is_killed(cluster, tmp_path):
    nodes, second = cluster
    local = f"tee -a {tmp_path}/requests.$$ | tir-run --worker"
    workers = [f"{x} --wait=10 --command='{local}'" for x in tir.cluster.workers(2, nodes.address)]
    with ThreadPoolExecutor() as pool:
        run = pool.submit(
            tir.tune,
            networks.mlp().model(),
            tmp_path / "db.jsonl",
            trials=TRIALS,
            sizes={"batch": 16},
            workers=workers,
        )
        while (
            not run.done()
            and sum(" time " in x.read_text() for x in tmp_path.glob("requests.*")) < 2
        ):
            time.sleep(0.05)
        before = len(records(tmp_path))
        nodes.remove_node(second, allow_graceful=False)
        assert sum(kernel.trials for kernel in run.result()) == TRIALS
    assert before < TRIALS
    assert not records(tmp_path, "failed")
