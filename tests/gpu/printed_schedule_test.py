"""The schedule that --tir-print-schedule writes gives the same artifact as the rules themselves."""

import pytest

from benchmarks.gpu.checks import CHECKS, suits
from benchmarks.gpu.program import tool

TARGETS = ["cuda", "cuda -arch=sm_90a", "opencl", "opencl -device=mali"]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.name)
def test_same_bytes(check, target, tmp_path):
    if not suits(check, target):
        pytest.skip("it is not for this target")
    source, schedule = tmp_path / "check.mlir", tmp_path / "schedule.mlir"
    source.write_text(check.program.text())
    tool("tir-opt", source, f"--tir-print-schedule=target={target}", "-o", schedule)
    assert not check.rule or "transform.tir.distribute" in schedule.read_text()

    def build(*flags):
        tool("tir-compile", source, f"--target={target}", *flags, "-o", tmp_path / "check.so")
        return (tmp_path / "check.so").read_bytes()

    is_same = build(f"--schedule={schedule}", "--disable-pass=tir-apply-rules") == build()
    assert is_same
