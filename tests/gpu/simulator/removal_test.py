"""tir's kernels fail on the simulator without any one of their waits, fences and barriers."""

from collections import Counter

import pytest

from benchmarks.gpu.checks import CHECKS, attention, product
from benchmarks.gpu.program import tool
from benchmarks.gpu.ptx import read_ptx
from tests.gpu.simulator.removal import find_unmissed_in_artifact

# Each loop goes round more often than it has stages.
CASES = {
    check.name: check
    for check in [
        *CHECKS,
        product("copied", 64, 328, 64, dtype="f16", tile=[64, 64, 1]),
        product("flipped", 128, 328, 64, dtype="bf16", tile=[128, 64, 1], flipped="b"),
        product("unaligned", 64, 331, 35, dtype="f16", tile=[64, 64, 1]),
        product("floats", 32, 88, 32, tile=[32, 32, 1]),
        attention("attention_halves", 64, 200, 32, dtype="bf16"),
        attention("attention_floats", 19, 120, 16),
    ]
}
MATRIX_INSTRUCTIONS = {"sm_80": "mma.sync", "sm_90a": "wgmma.mma_async"}

# Attention waits for its queries before its loop, whose first round would wait for them anyway.
QUERIES = ["cp.async.commit_group", "cp.async.wait_group", "fence.proxy.async", "bar.sync"]
# What may go, one at a time. A reduction lets earlier readers of its shared memory finish, and the
# first has none.
SPARE = {"attention_halves": QUERIES, "attention_floats": QUERIES, "softmax_long": ["bar.sync"]}
# A loader's barriers are fenced in two ways, of which either is enough. Its first wait for each of
# up to 3 stages ends at once. A warp is together already when it gives a stage back after wgmma.
LOADER = Counter(
    {"fence.mbarrier_init": 6, "fence.proxy.async": 1, "mbarrier.try_wait": 3, "bar.warp.sync": 1}
)


@pytest.mark.parametrize(
    ("name", "arch"),
    [
        *[
            (name, arch)
            for name in ["copied", "flipped", "unaligned", "conv_f16", "attention_halves"]
            for arch in MATRIX_INSTRUCTIONS
        ],
        *[(x, "sm_80") for x in ["floats", "attention_floats", "softmax_long", "transpose_ragged"]],
    ],
)
def test_every_removal_is_missed(name, arch, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMULATED_STRICT", "1")
    check, source, artifact = CASES[name], tmp_path / "check.mlir", tmp_path / "check.so"
    source.write_text(check.program.text())
    tool("tir-compile", source, f"--target=cuda -arch={arch}", "-o", artifact)
    assert (MATRIX_INSTRUCTIONS[arch] in read_ptx(artifact)) == (check.program.dtype != "f32")
    has_loader = arch == "sm_90a" and name not in ("unaligned", "conv_f16")
    assert ("cp.async.bulk.tensor" in read_ptx(artifact)) == has_loader
    unmissed = find_unmissed_in_artifact(artifact, lambda x: check.verify(["tir-run", x], tmp_path))
    spare = LOADER if has_loader else Counter(SPARE.get(name, []))
    assert Counter(x.opcode for x in unmissed) <= spare, unmissed
