"""A Ray cluster of two nodes on loopback tunes a model, and loses a node on the way."""

import shlex
import subprocess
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
NODE = {"num_cpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 80_000_000}


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PREFIX / "lib/python3/dist-packages"))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps it to loopback.
    monkeypatch.setenv("RAY_health_check_period_ms", "500")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("RAY_TMPDIR", folder)
        cluster = Cluster()
        try:
            cluster.add_node(**NODE, resources={"tir": 1}, include_dashboard=False)
            yield cluster, cluster.add_node(**NODE, resources={"tir": 1})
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


def test_a_worker_for_cuda_gets_a_gpu(cluster):
    nodes, _ = cluster
    (worker,) = tir.cluster.workers(1, nodes.address)
    shows = "read request; echo tir: GPUs $CUDA_VISIBLE_DEVICES"

    def greet(kind, seconds):
        command = [*shlex.split(worker), f"--wait={seconds}", f"--command={shows}"]
        return subprocess.run(command, input=f"1 hello 9 {kind}\n", capture_output=True, text=True)

    assert "no node with a free 'tir' and a free GPU" in greet("cuda", 1).stderr
    nodes.add_node(**NODE, resources={"tir": 1}, num_gpus=1)
    assert greet("cuda", 120).stdout == "tir: GPUs 0\n"
