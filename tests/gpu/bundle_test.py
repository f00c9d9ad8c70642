"""A bundle runs away from the checkout, and tells a wrong result from a missing GPU."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.gpu.program import tool
from benchmarks.gpu.ptx import read_ptx

ONLY = "elementwise_ragged|timed_(gelu|minilm_f16|decoding|product_bf16_256x256)"


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    file = tmp_path_factory.mktemp("packed") / "bundle.tar.gz"
    tool(sys.executable, "-m", "benchmarks.gpu.pack", file, "--shrink=16", f"--only={ONLY}")
    return file


@pytest.fixture
def bundle(packed, tmp_path):
    tool("tar", "-xf", packed, "-C", tmp_path)
    return tmp_path / "tir-gpu"


@pytest.fixture
def checks(bundle):
    """The bundle without its rows."""
    for artifact in bundle.glob("*/timed_*.so"):
        artifact.unlink()
    contents = json.loads((bundle / "bundle.json").read_text())
    (bundle / "bundle.json").write_text(json.dumps(contents | {"knobs": []}))
    return bundle


def write_script(path, text):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def run(bundle, *flags, sanitizer='shift 3; exec "$@"', **settings):
    """`sanitizer` is a script that stands in for compute-sanitizer."""
    write_script(bundle / "compute-sanitizer", sanitizer)
    environment = {
        "LD_LIBRARY_PATH": os.path.abspath(os.environ["LD_LIBRARY_PATH"]),
        "PATH": f"{bundle}:{os.path.dirname(shutil.which('timeout'))}",
        **settings,
    }
    command = [sys.executable, "-m", "benchmarks.gpu.run", "--target=cuda", "--runs=1"]
    command += ["--budget=3000", *flags]
    return subprocess.run(command, capture_output=True, text=True, cwd=bundle, env=environment)


def corrupt(artifact, right, wrong):
    assert right in artifact.read_bytes()
    artifact.write_bytes(artifact.read_bytes().replace(right, wrong))


def test_everything_runs(bundle):
    done = run(bundle, "--target=cuda_plain", "--json=outcomes.json")
    assert done.returncode == 0, done.stdout + done.stderr
    for part in ["cuda", "cuda_plain", "cuda under memcheck", "cuda under racecheck"]:
        assert f"\n{part}: 1 of 1 passed\n" in done.stdout
    assert "\ncuda times: 4 of 4 passed\n" in done.stdout
    for knob in ["tile", "stages", "split-K", "unit | wgmma", "async-copies | on"]:
        assert f"| product_bf16_256x256x256 | {knob} | " in done.stdout
    assert "| minilm_f16 | graphs | on | " in done.stdout
    assert {x["status"] for x in json.loads((bundle / "outcomes.json").read_text())} == {"passed"}


def test_each_value_of_a_knob_makes_other_code(bundle):
    for entry in json.loads((bundle / "bundle.json").read_text())["knobs"]:
        default = bundle / f"cuda/timed_{entry['row']}.so"
        assert (read_ptx(bundle / entry["file"]) == read_ptx(default)) == (
            entry["knob"] == "graphs"
        )


def test_no_device(bundle):
    done = run(bundle, SIMULATED_DEVICES="")
    assert done.returncode == 1
    assert "cuda: not run: the artifact is for CUDA, but the driver finds no device" in done.stdout


def test_a_wrong_check(checks):
    corrupt(checks / "cuda/elementwise_ragged.so", b"add.rn.f32", b"sub.rn.f32")
    done = run(checks)
    assert done.returncode == 1
    assert "cuda: elementwise_ragged FAILED" in done.stdout


def test_a_wrong_row(checks, packed):
    for target in ("cuda", "cuda_plain"):
        tool("tar", "-xf", packed, "-C", checks.parent, f"tir-gpu/{target}/timed_gelu.so")
    corrupt(checks / "cuda_plain/timed_gelu.so", b"mul.rn.f32", b"add.rn.f32")
    done = run(checks, "--target=cuda_plain")
    assert done.returncode == 1
    assert "cuda_plain times: gelu FAILED" in done.stdout


def test_what_the_sanitizer_says(checks):
    done = run(checks, sanitizer="echo ========= Invalid __global__ write; exit 1")
    assert done.returncode == 1
    assert "under memcheck: elementwise_ragged FAILED" in done.stdout
    assert "Invalid __global__ write" in done.stdout

    done = run(checks, sanitizer="echo ========= Error: Device not supported; exit 1")
    assert done.returncode == 0
    assert "cuda under memcheck: not run: Device not supported" in done.stdout


def test_the_budget_ends_a_process_that_never_would(checks):
    write_script(checks / "tir-run", "exec sleep infinity")
    done = run(checks, "--budget=1")
    assert done.returncode == 3
    assert "cuda: 0 of 1 passed, 1 out of time" in done.stdout
