"""Runs the test models of the onnx package through tir-compile and tir-run.

Each passes, is refused with a clear error, gives a wrong result or crashes. The last two fail the
command. A run of all cases with the default pipeline also writes docs/onnx-support.md.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.onnx_suite.cases import GROUPS, find_cases
from scripts.onnx_suite.run import Verdict, run_case
from scripts.onnx_suite.table import summarize, write_page

PAGE = Path("docs/onnx-support.md")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev onnx-tests", description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        metavar="PATTERN",
        help=f"names of cases, such as 'test_conv*', or of groups: {', '.join(GROUPS)}",
    )
    parser.add_argument("--reference", action="store_true", help="compile by the plain path")
    parser.add_argument("--target", metavar="SPEC", help="compile for this target, such as opencl")
    parser.add_argument(
        "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases to run at a time"
    )
    options = parser.parse_args()
    cases = find_cases(options.patterns)
    if not cases:
        parser.error(f"no case matches {' '.join(options.patterns)}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    flags = ["--reference"] if options.reference else []
    flags += [f"--target={options.target}"] if options.target else []
    outcomes = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        for case, outcome in zip(cases, pool.map(lambda c: run_case(c, flags), cases), strict=True):
            outcomes[case] = outcome
            if outcome.verdict != Verdict.PASS:
                message = " ".join(outcome.message.split())
                print(f"{outcome.verdict.value:8}{case.name}: {message}", flush=True)
    print("", *summarize(outcomes), sep="\n")
    if not options.patterns and not flags:
        PAGE.write_text(write_page(outcomes))
        print(f"\nWrote {PAGE}")
    return int(any(o.verdict in (Verdict.WRONG, Verdict.CRASH) for o in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
