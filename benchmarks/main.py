"""Times tir beside its peers, and prints Markdown tables."""

import argparse
import contextlib
import fnmatch
import io
import sys
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.against import print_against
from benchmarks.compiling import print_compiling
from benchmarks.growth import PLANS, print_growth
from benchmarks.measure import RefusalError, Result, measure
from benchmarks.overhead import MODEL, print_overhead
from benchmarks.rows import ROWS, Node
from benchmarks.tool import RowError
from benchmarks.tuning import print_tuning

PAGE = Path(__file__).parents[1] / "docs/performance.md"
MARK = "<!-- ./dev bench --compilers --write -->\n"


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
    add("--turns", type=positive, default=15, metavar="N", help="of each side (default: 15)")
    add("--target", default="cpu", metavar="SPEC", help="for tir-compile (default: cpu)")
    add("--compilers", action="store_true", help="also time TVM and IREE on the models")
    add("--write", action="store_true", help="put the tables and a chart in docs/performance.md")
    add("--growth", action="store_true", help="measure memory plans and long graphs instead")
    add("--compiling", action="store_true", help="measure the time and memory of compiling instead")
    add("--overhead", action="store_true", help="measure calls, loading and size instead")
    add("--tuning", action="store_true", help="measure the tuner instead")
    # scripts/bench.sh sends this one to benchmarks.gpu.code_table.
    add("--gpu-code", action="store_true", help="set CUDA's main loops beside Triton's instead")
    add("--against", type=Path, metavar="PREFIX", help="compare with the tir there instead")
    add("--list-models", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    if arguments.write and (arguments.rows or arguments.threads):
        parser.error("--write replaces all the figures; name no rows and no threads")
    if arguments.against and not (arguments.against / "bin/tir-compile").exists():
        parser.error(f"{arguments.against} has no bin/tir-compile; fill it with ./dev install")
    patterns, arguments.rows = arguments.rows or ["*"], {}
    for pattern in patterns:
        if not (names := fnmatch.filter(ROWS, pattern)):
            parser.error(f"no row is named '{pattern}'; choose from {', '.join(ROWS)}")
        arguments.rows |= {name: ROWS[name] for name in names}
    return arguments


def run_suite(arguments: argparse.Namespace, folder: Path) -> None:
    results: dict[str, list[Result]] = {}
    errors, peak, counts = [], 0.0, arguments.threads or [1, 2]
    for name, row in arguments.rows.items():
        print(f"Timing {name}", file=sys.stderr)
        # A shared machine has slow minutes.
        peak = max(peak, report.measure_peak(folder))
        try:
            results[name] = measure(
                row, arguments.target, arguments.compilers, counts, arguments.turns
            )
        except RefusalError as refusal:
            print(str(refusal).splitlines()[0], file=sys.stderr)
            results[name] = []
        except RowError as error:
            errors.append(f"error: {name}: {error}")

    with contextlib.redirect_stdout(io.StringIO()) as text:
        report.print_setting(arguments.target, peak, arguments.compilers)
        report.print_tables(results, peak, arguments.compilers)
    print(text.getvalue(), end="")
    if arguments.write and not errors:
        before, _, after = PAGE.read_text().split(MARK)
        PAGE.write_text(f"{before}{MARK}\n{text.getvalue()}\n{MARK}{after}")
        report.draw_chart(results, PAGE.with_suffix(".svg"))
    sys.exit("\n".join(errors) or None)


def main() -> None:
    arguments = parse_arguments()
    if arguments.list:
        print(*arguments.rows, sep="\n")
    elif arguments.list_models:
        timed = {row.variant for row in arguments.rows.values() if not isinstance(row, Node)}
        if not arguments.tuning:
            print(*(PLANS if arguments.growth else [MODEL] if arguments.overhead else timed))
    elif arguments.growth:
        print_growth()
    elif arguments.compiling:
        print_compiling(arguments.rows, arguments.against, arguments.target, arguments.turns)
    elif arguments.against:
        counts = arguments.threads or [1, 2]
        print_against(arguments.rows, arguments.against, arguments.target, counts, arguments.turns)
    else:
        with tempfile.TemporaryDirectory() as folder:
            if arguments.overhead or arguments.tuning:
                print_table = print_tuning if arguments.tuning else print_overhead
                print_table(arguments.turns, Path(folder))
            else:
                run_suite(arguments, Path(folder))


if __name__ == "__main__":
    main()
