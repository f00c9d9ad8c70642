"""The simulator counts bank conflicts and sectors as the textbooks do."""

import pytest

from benchmarks.gpu.ptx import read_counts
from tests.gpu.simulator.snippets import find_line, run

LOADS = {
    1: "ld.{}.b8 %d0, [{}];",
    4: "ld.{}.b32 %d0, [{}];",
    8: "ld.{}.v2.b32 {{%d0, %d1}}, [{}];",
    16: "ld.{}.v4.b32 {{%d0, %d1, %d2, %d3}}, [{}];",
}


def count(body, threads=32):
    return run(body, threads)[1]


@pytest.mark.parametrize(
    ("size", "stride", "wavefronts", "conflicts"),
    [
        (4, 4, 1, 0),
        (4, 0, 1, 0),  # A broadcast.
        (1, 1, 1, 0),
        (4, 8, 2, 1),
        (4, 12, 1, 0),
        (4, 128, 32, 31),  # A column of float[32][32],
        (4, 132, 1, 0),  # and of float[32][33].
        (8, 8, 2, 0),
        (8, 16, 4, 2),
        (16, 16, 4, 0),
        (16, 32, 8, 4),
        (16, 128, 32, 28),
        (16, 144, 4, 0),
    ],
)
def test_strided_loads(size, stride, wavefronts, conflicts):
    counts = count(f"mad.lo.u32 %r0, %t, {stride}, %s;" + LOADS[size].format("shared", "%r0"))
    assert (counts.shared_requests, counts.shared_wavefronts) == (1, wavefronts)
    assert counts.bank_conflicts == conflicts


@pytest.mark.parametrize(
    ("access", "phases"),
    [
        ("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%d0, %d1, %d2, %d3}, [%r0];", 4),
        ("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%d0, %d1}, [%r0];", 2),
        ("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r0], {%d0};", 1),
        ("st.shared.v4.b32 [%r0], {%t, %t, %t, %t};", 4),
        ("cp.async.cg.shared.global [%r0], [%mine], 16;", 4),
    ],
)
@pytest.mark.parametrize(("swizzle", "conflicts"), [(0, 7), (1, 3), (7, 0)])
def test_a_column_of_rows_of_128_bytes(access, phases, swizzle, conflicts):
    piece = f"and.b32 %r1, %t, {swizzle}; mad.lo.u32 %r0, %t, 8, %r1;"
    body = f"{piece} mad.lo.u32 %r0, %r0, 16, %s;\n{access}"
    expected = {str(find_line(body, access)): phases * conflicts} if conflicts else {}
    assert count(body).conflicts_by_line == expected


def test_lanes_meet_again_after_a_branch():
    """Also where the rare side comes last in the text."""
    load = "mad.lo.u32 %r0, %t, 128, %s; ld.shared.b32 %d0, [%r0];"
    counts = count(f"@%first bra rare; back: {load} ret; rare: add.u32 %r1, %t, 1; bra back;")
    assert (counts.shared_requests, counts.bank_conflicts) == (1, 31)


@pytest.mark.parametrize(
    ("size", "stride", "offset", "sectors"),
    [
        (4, 4, 0, 4),
        (4, 4, 4, 5),
        (4, 0, 0, 1),
        (4, 8, 0, 8),
        (4, 128, 0, 32),
        (1, 1, 0, 1),
        (16, 16, 0, 16),
    ],
)
def test_sectors(size, stride, offset, sectors):
    load = LOADS[size].format("global", f"%rd0+{offset}")
    counts = count(f"mad.wide.u32 %rd0, %t, {stride}, %g; {load}")
    assert (counts.sectors_read, counts.sectors_written) == (sectors, 0)


def test_sectors_of_copies():
    half = "and.b32 %r0, %t, 16; cp.async.cg.shared.global [%own], [%mine], 16, %r0;"
    assert count(half).sectors_read == 8
    box = "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%map, {4, 60}], [%s];"
    wait = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
    assert count(box + wait, threads=1).sectors_written == 4 * 3


def test_each_launch_is_logged(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMULATED_COUNTS", str(tmp_path / "counts"))
    launches = [run("ld.global.b32 %d0, [%mine];", 64, groups)[1] for groups in (1, 3)]
    assert read_counts(tmp_path / "counts") == launches
    assert [(x.groups, x.sectors_read) for x in launches] == [(1, 32), (3, 96)]
