"""A bundle runs away from the checkout, and tells a wrong result from a missing GPU."""

import os
import subprocess
import sys

import pytest

from benchmarks.gpu.program import tool


@pytest.fixture
def bundle(tmp_path):
    tool(
        sys.executable,
        "-m",
        "benchmarks.gpu.pack",
        tmp_path / "bundle.tar.gz",
        "--only=elementwise",
    )
    tool("tar", "-xf", tmp_path / "bundle.tar.gz", "-C", tmp_path)
    return tmp_path / "tir-gpu"


def run(bundle, *flags, **settings):
    environment = {"LD_LIBRARY_PATH": os.path.abspath(os.environ["LD_LIBRARY_PATH"]), **settings}
    command = [sys.executable, "-m", "benchmarks.gpu.run", "--target=cuda", *flags]
    return subprocess.run(command, capture_output=True, text=True, cwd=bundle, env=environment)


def test_bundle(bundle):
    done = run(bundle, "--target=cuda_extras")
    assert done.returncode == 0, done.stderr
    assert "cuda: 4 of 4 checks passed\ncuda_extras: 4 of 4 checks passed" in done.stdout

    done = run(bundle, SIMULATED_DEVICES="")
    assert done.returncode == 1
    assert "cuda: not run: the artifact is for CUDA, but the driver finds no device" in done.stdout

    artifact = bundle / "cuda/elementwise_ragged.so"
    artifact.write_bytes(artifact.read_bytes().replace(b"add.rn.f32", b"sub.rn.f32"))
    done = run(bundle)
    assert done.returncode == 1
    assert "cuda: elementwise_ragged FAILED" in done.stdout
