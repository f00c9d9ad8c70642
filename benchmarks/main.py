"""Times tir beside its peers, and prints Markdown tables."""

import argparse
import fnmatch
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from benchmarks import peers
from benchmarks.growth import PLANS, print_growth
from benchmarks.measure import RowError, Trial, tool
from benchmarks.overhead import MODEL, print_overhead
from benchmarks.rows import ROWS, Row, Trained
from benchmarks.tables import megabytes, print_cells, print_header
from benchmarks.tuning import print_tuning


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="example: ./dev bench resnet18 'matmul-*' --threads=1",
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="a name, perhaps with * (default: all)")
    add("--list", action="store_true", help="print the names of the rows")
    add("--threads", type=positive, action="append", metavar="N", help="repeatable (default: 1, 2)")
    add("--turns", type=positive, default=5, metavar="N", help="of each side (default: 5)")
    add("--target", default="cpu", metavar="SPEC", help="for tir-compile (default: cpu)")
    add("--growth", action="store_true", help="measure memory plans and long graphs instead")
    add("--overhead", action="store_true", help="measure calls, loading and size instead")
    add("--tuning", action="store_true", help="measure the tuner instead")
    add("--list-models", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    patterns, arguments.rows = arguments.rows or ["*"], {}
    for pattern in patterns:
        if not (names := fnmatch.filter(ROWS, pattern)):
            parser.error(f"no row is named '{pattern}'; choose from {', '.join(ROWS)}")
        arguments.rows |= {name: ROWS[name] for name in names}
    return arguments


def print_setting(target: str) -> None:
    processor = re.search(r"model name\s*: (.*)", cpuinfo := Path("/proc/cpuinfo").read_text())
    vectors = [name for name in ("avx2", "avx512f", "asimd", "sve") if name in cpuinfo.split()]
    print(
        f"{processor[1] if processor else platform.machine()} ({', '.join(vectors)}), "
        f"{len(os.sched_getaffinity(0))} cores, `--target={target}`."
    )
    ours = tool("tir-compile", "--version").stdout.splitlines()[0]
    print("; ".join([ours, *peers.versions()]) + ".\n")
    print(
        "Speed is the peer's median time over tir's: above 1, tir is faster. Constant weights are"
    )
    print("packed ahead of time, by tir and by ONNX Runtime alike.")


def run_row(name: str, row: Row, arguments: argparse.Namespace) -> list[str]:
    """Prints the row's times, and returns its cells for the table of costs."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(row, arguments.target, Path(folder))
        for threads in arguments.threads or [1, 2]:
            ours, theirs = trial.time(threads, arguments.turns)
            rates = " / ".join(f"{row.flop / ms / 1e6:.0f}" for ms in (ours, theirs) if row.flop)
            times = f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}"
            print_cells(name, threads, row.peer.name, *times, rates)
        sizes = trial.compilation.peak_bytes, trial.run_peak_bytes, trial.weight_bytes()
    return [name, f"{trial.compilation.seconds:.2f}", *map(megabytes, sizes)]


def main() -> None:
    arguments = parse_arguments()
    rows: dict[str, Row] = arguments.rows
    if arguments.list:
        print(*rows, sep="\n")
        return
    if arguments.list_models:
        timed = {row.variant for row in rows.values() if isinstance(row, Trained)}
        if not arguments.tuning:
            print(*(PLANS if arguments.growth else [MODEL] if arguments.overhead else timed))
        return
    if arguments.growth:
        print_growth()
        return
    if arguments.overhead or arguments.tuning:
        with tempfile.TemporaryDirectory() as folder:
            (print_tuning if arguments.tuning else print_overhead)(arguments.turns, Path(folder))
        return

    print_setting(arguments.target)
    print_header("Row", "Threads", "Peer", "tir, ms", "Peer, ms", "Speed", "GFLOP/s, tir / peer")
    costs, errors = [], []
    for name, row in rows.items():
        try:
            costs.append(run_row(name, row, arguments))
        except RowError as error:
            print_cells(name, "", row.peer.name, "failed", "", "", "")
            errors.append(f"error: {name}: {error}")

    print_header("Row", "Compiling, s", "Compiling, peak MB", "Running, peak MB", "Weights, MB")
    for cells in costs:
        print_cells(*cells)
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
