"""tir's kernels fail on the simulator without any one of their waits, fences and barriers."""

import re

import pytest

from benchmarks.gpu.checks import CHECKS
from benchmarks.gpu.program import CUDA_EXTRAS, tool
from benchmarks.gpu.ptx import read_ptx
from tests.gpu.simulator.removal import find_unmissed_in_artifact

NAMES = [
    "product_f16",
    "product_f16_ragged",
    "conv_f16",
    "attention_bf16",
    "softmax_long",
    "transpose_ragged",
]


@pytest.mark.parametrize("check", [x for x in CHECKS if x.name in NAMES], ids=lambda x: x.name)
def test_every_removal_is_missed(check, tmp_path):
    source, artifact = tmp_path / "check.mlir", tmp_path / "check.so"
    source.write_text(check.program.text())
    tool("tir-compile", source, f"--target=cuda {CUDA_EXTRAS}", "-o", artifact)
    unmissed = find_unmissed_in_artifact(artifact, lambda x: check.verify(["tir-run", x], tmp_path))
    # A product waits for its first tiles before its loop, and again in the loop's first round.
    ptx = read_ptx(artifact)
    loop = re.search(r"ldmatrix", ptx)
    assert all(loop and x.line <= ptx.count("\n", 0, loop.start()) for x in unmissed)
    assert len({x.opcode for x in unmissed}) == len(unmissed)
