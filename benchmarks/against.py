"""Times this build beside another installation of tir, to show what a change costs or gains."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import rows, sides
from benchmarks.measure import TURN_MS
from benchmarks.tables import print_cells, print_header


def compare(row: rows.Row, prefix: Path, target: str, counts: list[int], turns: int) -> list[float]:
    """The other build's time over this one's, on each number of threads."""
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        model, feed = row.prepare(Path(first))
        flags = [f"--target={target}"]
        flags += row.get_flags(target) if isinstance(row, rows.Scheduled) else []
        ours = sides.Tir(sides.Work(model, feed, Path(first)), flags)
        theirs = sides.Tir(sides.Work(model, feed, Path(second)), flags, tools=prefix / "bin")
        ratios = []
        for threads in counts:
            runs = max(1, round(TURN_MS / ours.run(threads, 2).milliseconds))
            ratios.append(
                statistics.median(
                    theirs.run(threads, runs).milliseconds / ours.run(threads, runs).milliseconds
                    for _ in range(turns)
                )
            )
        return ratios


def print_against(
    selected: dict[str, rows.Row], prefix: Path, target: str, counts: list[int], turns: int
) -> None:
    """It leaves out the models as people ship them."""
    print(f"The time of {prefix} over this build's: above 1, this build is faster.")
    print_header("Row", *(f"{count} thread{'s' * (count > 1)}" for count in counts))
    table = []
    for name, row in selected.items():
        # The other build may refuse these, or take very long over them.
        if isinstance(row, rows.Shipped):
            continue
        table.append(compare(row, prefix, target, counts, turns))
        print_cells(name, *(f"{ratio:.3f}" for ratio in table[-1]))
        sys.stdout.flush()
    means = map(statistics.geometric_mean, zip(*table, strict=True))
    print_cells("Geometric mean", *(f"{mean:.3f}" for mean in means))
