"""Every GPU rule gives NumPy's results at ragged and dynamic sizes, with no race."""

import dataclasses
import os

import pytest

from benchmarks.gpu.checks import CHECKS, suits
from benchmarks.gpu.program import tool

# Oclgrind reports races, accesses out of bounds and divergent barriers. Any report fails a test.
OCLGRIND = ["oclgrind", "--data-races", "--check-api", "tir-run", "--kernel-cache=none"]
SIMULATOR = ["env", "SIMULATED_STRICT=1", "tir-run"]
# The target, and what runs its artifacts.
WAYS = {
    "oclgrind": ("opencl", OCLGRIND),
    "oclgrind_mali": ("opencl -device=mali", OCLGRIND),
    "cuda": ("cuda", SIMULATOR),
    "cuda_sm_90a": ("cuda -arch=sm_90a", [*SIMULATOR, "--on-device"]),
    "cuda_sm_70": ("cuda -arch=sm_70 -shuffles=false -graphs=false", SIMULATOR),
    "cuda_tf32": ("cuda -tf32=true", SIMULATOR),
}
CHOSEN = os.environ.get("TIR_TEST_WAYS", ",".join(WAYS)).split(",")


@pytest.fixture(params=CHECKS, ids=lambda check: check.name)
def check(request, tmp_path):
    (tmp_path / "check.mlir").write_text(request.param.program.text())
    return request.param


@pytest.mark.parametrize("way", CHOSEN)
def test_results(check, way, tmp_path):
    spec, runner = WAYS[way]
    if not suits(check, spec) or ("tf32" in way and check.rule not in ("contraction", "attention")):
        pytest.skip("it is not for this target")
    # The inputs are exact in TF32, but the weights of attention are not.
    if "tf32" in way and check.rule == "attention" and check.program.dtype == "f32":
        check = dataclasses.replace(check, precision="f16")
    tool("tir-compile", tmp_path / "check.mlir", f"--target={spec}", "-o", tmp_path / "check.so")
    check.verify([*runner, tmp_path / "check.so"], tmp_path)
