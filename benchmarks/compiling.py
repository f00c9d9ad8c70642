"""Measures the time and memory of compiling, with an empty cache and with a full one."""

import filecmp
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks import rows
from benchmarks.tables import megabytes, print_cells, print_header
from benchmarks.tool import RowError, Usage, tool


def compile_in_turns(
    model: Path, prefix: Path | None, target: str, turns: int
) -> dict[str, list[Usage]]:
    usages = defaultdict(list)
    for _ in range(turns):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            compilers = {"first": "tir-compile", "again": "tir-compile"}
            compilers |= {"other": f"{prefix}/bin/tir-compile"} if prefix else {}
            for side, compiler in compilers.items():
                command = compiler, model, f"--target={target}", "-o", folder / f"{side}.so"
                usages[side].append(tool(*command, cache=None if side == "other" else folder))
            if not filecmp.cmp(folder / "first.so", folder / "again.so", shallow=False):
                raise RowError(f"compiling {model} again gave other bytes")
    return usages


def print_compiling(
    selected: dict[str, rows.Row], prefix: Path | None, target: str, turns: int
) -> None:
    """With `prefix`, the last column is this build's time over that of the tir there."""
    titles = ["Model", "File, MB", "Peak, MB", "First, s", "Again, s", "Again over first"]
    print_header(*titles, *(["First over the other build"] if prefix else []))
    models = {row.variant: row for row in selected.values() if isinstance(row, rows.Trained)}
    table = []
    for name, row in models.items():
        model, _ = row.prepare(Path())
        usages = compile_in_turns(model, prefix, target, turns)
        first, again, *other = (
            statistics.median(usage.seconds for usage in side) for side in usages.values()
        )
        table.append([again / first, *(first / seconds for seconds in other)])
        size = sum(file.stat().st_size for file in model.parent.glob(f"{model.name}*"))
        peak = max(usage.peak_bytes for usage in usages["first"])
        figures = (f"{figure:.2f}" for figure in [first, again, *table[-1]])
        print_cells(name, megabytes(size), megabytes(peak), *figures)
    means = map(statistics.geometric_mean, zip(*table, strict=True))
    print_cells("Geometric mean", "", "", "", "", *(f"{mean:.2f}" for mean in means))
