"""The simulator reports each kind of hazard, and names its line."""

import numpy as np
import pytest

from benchmarks.gpu.ptx import SimulatorError, TensorMap
from tests.gpu.simulator.removal import find_unmissed
from tests.gpu.simulator.snippets import find_line, make_ptx, run, run_ptx

STORE, LOAD = "st.shared.v4.b32 [%own], {%t, %t, %t, %t};", "ld.shared.b32 %r0, [%s];"
COPY = "cp.async.cg.shared.global [%own], [%mine], 16;"
SYNC, FENCE = "bar.sync 0;", "fence.proxy.async.shared::cta;"
INIT = "@%first mbarrier.init.shared.b64 [%s+8192], 1;"
EXPECT = "@%first mbarrier.arrive.expect_tx.shared.b64 _, [%s+8192], 512;"
TMA_LOAD = (
    "@%first cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
    "[%s], [%map, {0, 0}], [%s+8192];"
)
WAIT = "{ again: mbarrier.try_wait.parity.shared.b64 %p, [%s+8192], 0; @!%p bra again; }"
TMA_STORE = "@%first cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%map, {0, 0}], [%s];"
TMA_WAIT = ["cp.async.bulk.commit_group;", "cp.async.bulk.wait_group.read 0;"]
# Both operands are the first 128 bytes of shared memory, over and over.
WGMMA = (
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%d0, %d1, %d2, %d3}, 0, 0, 1, 1, 1, 0, 0;"
)
WGMMA_FROM_REGISTERS = WGMMA.replace("}, 0,", "}, {%r0, %r1, %r2, %r3},").replace(", 0;", ";")
ARRIVE = "wgmma.fence.sync.aligned;"
FINISH = ["wgmma.commit_group.sync.aligned;", "wgmma.wait_group.sync.aligned 0;"]
SCALE = "add.f32 %d0, %d0, %d0;"

# The lines, of which the last is at fault, and what the message says.
HAZARDS = {
    "write_read": ([STORE, LOAD], "reads byte 0 .* by thread 0, with no barrier"),
    "read_write": ([LOAD, STORE], "writes byte 0 .* read at line .* with no barrier"),
    "write_write": (["st.shared.b32 [%s], %t;"], "writes byte 0 .* written at line"),
    "atomic_read": (["red.shared.add.u32 [%s], 1;", LOAD], "reads byte 0 .* with no barrier"),
    "generic_address": (
        [STORE, "cvt.u64.u32 %rd0, %s; cvta.shared.u64 %rd0, %rd0;", "ld.b32 %r0, [%rd0];"],
        "with no barrier",
    ),
    "barrier_of_a_warp": ([STORE, "bar.warp.sync -1;", LOAD], "thread 32 reads"),
    "barrier_of_others": (
        [
            STORE,
            "selp.b32 %r1, 1, 2, %low; selp.b32 %r2, 32, 96, %low;",
            "bar.sync %r1, %r2;",
            LOAD,
        ],
        "with no barrier",
    ),
    "copy_read": ([COPY, "cp.async.commit_group;", SYNC, LOAD], "may still be in flight"),
    "copy_overwritten": ([COPY, STORE], "may still be in flight"),
    "copy_of_a_later_group": (
        [COPY, "cp.async.commit_group; cp.async.wait_group 1;", "ld.shared.b32 %r0, [%own];"],
        "may still be in flight",
    ),
    "copy_of_another_thread": ([COPY, "cp.async.wait_all;", LOAD], "with no barrier"),
    "copy_source_overwritten": (
        [COPY, "st.global.b32 [%mine], 9;", "cp.async.wait_all;"],
        "source of line 13 .* has changed",
    ),
    "tma_load_source_overwritten": (
        [INIT, EXPECT, TMA_LOAD, "@%first st.global.b32 [%g], 9;", SYNC, WAIT],
        "source of line 15 .* has changed",
    ),
    "tma_result_read": (
        [TMA_STORE, *TMA_WAIT, "ld.global.b32 %r0, [%g];"],
        "global memory .* may still be in flight",
    ),
    "tma_read": ([INIT, SYNC, EXPECT, TMA_LOAD, SYNC, LOAD], "may still be in flight"),
    "tma_awaited_by_others": (
        [INIT, SYNC, EXPECT, TMA_LOAD, SYNC, "@!%low bra skip;", WAIT, "skip:", LOAD],
        "thread (32|64|96) reads .* may still be in flight",
    ),
    "tma_over_a_read": ([INIT, SYNC, LOAD, EXPECT, TMA_LOAD], "read at line .* with no barrier"),
    "tma_outlives_the_group": ([INIT, EXPECT, TMA_LOAD], "the group ends"),
    "tma_source_unfenced": ([STORE, SYNC, TMA_STORE], "no fence.proxy.async"),
    "tma_source_overwritten": ([TMA_STORE, SYNC, STORE], "may still be in flight"),
    "mbarrier_unpublished": ([INIT, WAIT], "with no barrier"),
    "mbarrier_overrun": ([INIT, EXPECT, EXPECT], "more arrivals"),
    "wgmma_source_unfenced": ([STORE, SYNC, ARRIVE, WGMMA], "no fence.proxy.async"),
    "wgmma_fence_too_early": ([FENCE, STORE, SYNC, ARRIVE, WGMMA], "no fence.proxy.async"),
    "wgmma_source_overwritten": ([ARRIVE, WGMMA, SYNC, STORE], "may still be in flight"),
    "wgmma_result_read": ([ARRIVE, WGMMA, FINISH[0], SCALE], "before wgmma.wait_group"),
    "wgmma_result_moved": (
        [ARRIVE, WGMMA, "mov.b32 %r0, %d0;", "st.global.b32 [%mine], %r0;"],
        "before wgmma.wait_group",
    ),
    "wgmma_operand_overwritten": (
        [ARRIVE, WGMMA_FROM_REGISTERS, "add.u32 %r0, %t, 1;"],
        "before wgmma.wait_group",
    ),
    "wgmma_accumulator_unfenced": ([ARRIVE, SCALE, WGMMA], "no wgmma.fence"),
}


def assert_reported(lines, words):
    body = "\n".join(lines)
    with pytest.raises(
        SimulatorError, match=f"line {find_line(body, lines[-1])} .*hazard.*{words}"
    ):
        run(body)


@pytest.mark.parametrize("name", HAZARDS)
def test_hazard(name):
    assert_reported(*HAZARDS[name])


STRICT_HAZARDS = {
    "copy": ([COPY, "cp.async.wait_all;", SYNC, ARRIVE, WGMMA], [], "no fence.proxy.async"),
    "initialization": ([INIT, SYNC, EXPECT, TMA_LOAD], [WAIT], "initialization"),
    "warpgroup": ([ARRIVE, WGMMA, *FINISH, STORE], [], "may still be in flight"),
}


@pytest.mark.parametrize("name", STRICT_HAZARDS)
def test_hazard_by_the_letter_of_the_manual(name, monkeypatch):
    lines, rest, words = STRICT_HAZARDS[name]
    run("\n".join(lines + rest))
    monkeypatch.setenv("SIMULATED_STRICT", "1")
    assert_reported(lines, words)


# Each is right, and needs all its waits, fences and barriers.
MINIMAL = {
    "exchange": [STORE, SYNC, LOAD, SYNC, STORE],
    "warp": [STORE, "bar.warp.sync -1;", "xor.b32 %r0, %own, 16; ld.shared.b32 %r0, [%r0];"],
    "named": [
        "@!%low bra consume;",
        STORE,
        "bar.arrive 1, 128; ret; consume: bar.sync 1, 128;",
        LOAD,
    ],
    "copy": [COPY, "cp.async.commit_group;", "cp.async.wait_group 0;", FENCE, SYNC, ARRIVE, WGMMA],
    "tma_load": [INIT, "fence.mbarrier_init.release.cluster;", SYNC, EXPECT, TMA_LOAD, WAIT, LOAD],
    "tma_store": [STORE, FENCE, SYNC, TMA_STORE, *TMA_WAIT, SYNC, STORE],
    "tma_result": [
        TMA_STORE,
        TMA_WAIT[0],
        "cp.async.bulk.wait_group 0;",
        "@%first ld.global.b32 %r0, [%g];",
    ],
    "fence_by_the_reader": [STORE, SYNC, FENCE, TMA_STORE, *TMA_WAIT],
    "wgmma": [STORE, FENCE, SYNC, SCALE, ARRIVE, WGMMA, WGMMA, *FINISH, SCALE, SYNC, STORE],
}


@pytest.mark.parametrize("name", MINIMAL)
def test_every_removal_is_missed(name, monkeypatch):
    monkeypatch.setenv("SIMULATED_STRICT", "1")
    assert find_unmissed(make_ptx("\n".join(MINIMAL[name])), run_ptx) == []


@pytest.mark.parametrize(
    "body",
    [
        "st.shared.b32 [%s], 7; ld.shared.b32 %r0, [%s];",
        "add.u32 %r0, %s, %t; st.shared.b8 [%r0], %t;",
        f"red.shared.add.u32 [%s], 1; {SYNC} {LOAD}",
    ],
    ids=["same_value", "neighbouring_bytes", "atomics"],
)
def test_no_race(body):
    run(body)


def test_a_copy_fills_with_zeros():
    copy = "and.b32 %r0, %t, 3; mul.lo.u32 %r0, %r0, 4;" + COPY.replace("16;", "16, %r0;")
    values = "{%d0, %d1, %d2, %d3}"
    back = f"ld.shared.v4.b32 {values}, [%own]; st.global.v4.b32 [%mine], {values};"
    array, _ = run(f"{copy} cp.async.wait_all; {back}", threads=4)
    assert list(array[:16]) == [0, 0, 0, 0, 4, 0, 0, 0, 8, 9, 0, 0, 12, 13, 14, 0]


@pytest.mark.parametrize(
    "lines",
    [
        [INIT, SYNC, WAIT],
        [INIT, SYNC, EXPECT.replace("512", "1024"), TMA_LOAD, WAIT],
        ["bar.sync 1, 256;"],
        ["setmaxnreg.inc.sync.aligned.u32 72;"],
        ["@%first bra other;", "bar.warp.sync -1; ret;", "other: bar.sync 0;"],
    ],
    ids=["no_arrival", "too_few_bytes", "too_few_threads", "too_few_registers", "diverged"],
)
def test_deadlock(lines):
    body = "\n".join(lines)
    with pytest.raises(SimulatorError, match=f"deadlock.* at line {find_line(body, lines[-1])} "):
        run(body)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("sm_90a", "sm_90", "line 13 .*needs sm_90a"),
        (ARRIVE, "tcgen05.fence::after_thread_sync;", "line 13 .*the simulator lacks"),
        (ARRIVE, "bra nowhere;", "line 13 .*'nowhere' is not defined"),
        (ARRIVE, "ld.shared.b32 %r0, [%s+2];", "line 13 .*misaligned"),
        (ARRIVE, "ld.shared.b32 %r0, [%s+16384];", "line 13 .*out of bounds"),
        (ARRIVE, "ld.global.b32 %r0, [%g+16384];", "line 13 .*out of bounds"),
    ],
)
def test_fault(old, new, words):
    with pytest.raises(SimulatorError, match=words):
        run_ptx(make_ptx(ARRIVE).replace(old, new))


@pytest.mark.parametrize(
    ("shape", "dtype", "box", "options", "address", "words"),
    [
        ((8, 8), "f4", (8, 8), (), 8, "address must be a multiple of 16"),
        ((8, 6), "f4", (8, 4), (), 0, "stride must be a multiple of 16"),
        ((8, 8), "f4", (257, 8), (), 0, "from 1 to 256"),
        ((8, 8), "f4", (8, 2), (), 0, "rows must be a multiple of 16 bytes"),
        ((8, 64), "f4", (8, 64), (128,), 0, "longer than the swizzle"),
        ((8, 8), "i4", (8, 8), (0, True), 0, "only floats"),
        ((0, 8), "f4", (8, 8), (), 0, "size must be from 1"),
        ((4,) * 6, "f4", (4,) * 6, (), 0, "rank must be from 1 to 5"),
    ],
)
def test_a_tensor_map_is_refused(shape, dtype, box, options, address, words):
    with pytest.raises(SimulatorError, match=words):
        TensorMap(np.zeros(shape, dtype), box, *options).encode(address)
