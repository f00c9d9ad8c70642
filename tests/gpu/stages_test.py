"""Each check reaches its rule, and what the rule writes is IR like any other."""

import subprocess

import pytest

from benchmarks.gpu.checks import CHECKS
from benchmarks.gpu.program import tool


@pytest.fixture(params=CHECKS, ids=lambda check: check.name)
def check(request, tmp_path):
    (tmp_path / "check.mlir").write_text(request.param.program.text())
    return request.param


def schedule(folder, target):
    """Returns the statistics."""
    command = ["tir-opt", folder / "check.mlir", f"--tir-pipeline=target={target}"]
    command += ["--mlir-pass-statistics", "-o", folder / "scheduled.mlir"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_scheduled_ir_compiles_to_the_same_artifact(check, tmp_path):
    statistics = schedule(tmp_path, "opencl")
    assert not check.rule or f"blocks scheduled as gpu.{check.rule}" in statistics
    kernels = []
    for name in ("check", "scheduled"):
        flags = ["--target=opencl", f"--dump-dir={tmp_path / name}", "-o", tmp_path / "check.so"]
        tool("tir-compile", tmp_path / f"{name}.mlir", *flags)
        source = next((tmp_path / name).glob("*.cl")).read_text()
        # Comments name source lines, and checks are numbered by theirs.
        lines = source.splitlines()
        kernels.append([x for x in lines if not x.startswith("// From") and "cmpxchg" not in x])
    assert kernels[0] == kernels[1]


def test_launches_run_in_order_on_the_host_with_every_access_checked(check, tmp_path):
    schedule(tmp_path, "cuda")
    tool("tir-compile", tmp_path / "scheduled.mlir", "--reference", "-o", tmp_path / "check.so")
    check.verify(["tir-run", tmp_path / "check.so"], tmp_path)


def test_without_rules(check, tmp_path):
    if "group_tile" in check.program.text():
        pytest.skip("it asks for a rule")
    tool(
        "tir-compile", tmp_path / "check.mlir", "-O0", "--target=cuda", "-o", tmp_path / "check.so"
    )
    check.verify(["tir-run", tmp_path / "check.so"], tmp_path)
