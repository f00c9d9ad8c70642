"""Checks every result of a bundle on this machine's GPU, and times it beside PyTorch.

Both sides keep their tensors on the device, and wait for the end of each call. A ratio is the
peer's median time over tir's, from turns that alternate. The status is 1 after a wrong result, and
3 if the time ran out first. A missed goal does not change it.
"""

import argparse
import dataclasses
import functools
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.gpu.checks import CHECKS, Check
from benchmarks.gpu.program import ToolError, tool
from benchmarks.gpu.report import Outcome, print_knobs, print_times, print_verdicts
from benchmarks.gpu.rows import Row, make_rows
from benchmarks.gpu.timing import Bench, load_torch

ROOT = Path(__file__).parents[2]
TURNS = 3
SANITIZERS = ["memcheck", "racecheck", "synccheck"]
# A process that takes longer than this, and than a tenth of the budget, has hung.
HANG_SECONDS = 45
# What tir-run says without a driver or a device, and compute-sanitizer where it cannot work.
ABSENCES = ["the artifact is for ", "Device not supported"]


class OutOfTimeError(Exception):
    pass


@dataclasses.dataclass(frozen=True)
class Job:
    outcome: Outcome
    work: Callable[[Outcome], None]
    # It may share the device with others of its kind.
    is_check: bool


class Runner:
    def __init__(self, budget: float, runs: int, folder: Path) -> None:
        self.start = self.deadline = time.monotonic()
        self.budget, self.runs, self.folder = budget, runs, folder
        self.benches: dict[str, Bench] = {}
        # From a part of the run to the reason that this machine cannot do it.
        self.absent: dict[str, str] = {}
        self.torch = load_torch()

    def get_seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0.01:
            raise OutOfTimeError
        return left

    def launch(self, *command: str | Path) -> str:
        """`timeout` also ends the children of compute-sanitizer."""
        limit = min(self.get_seconds_left(), max(HANG_SECONDS, self.budget / 10))
        end = time.monotonic() + limit
        try:
            return tool("timeout", "--signal=KILL", str(limit), *command)
        except ToolError as error:
            if time.monotonic() < end:
                raise ToolError(str(error).removeprefix("timeout ")) from None
            self.get_seconds_left()
            raise ToolError(f"it did not end in {limit:.0f} s") from None

    def verify(self, check: Check, command: Sequence[str | Path], outcome: Outcome) -> None:
        with tempfile.TemporaryDirectory() as folder:
            check.verify(command, Path(folder), self.launch)

    def measure(self, row: Row, artifact: Path, turns: int, outcome: Outcome) -> None:
        if row.name not in self.benches:
            self.benches[row.name] = Bench(self.torch, row, self.folder / row.name)
        bench, command = self.benches[row.name], [ROOT / "tir-run", artifact]
        for turn in range(len(outcome.ours), turns):
            outcome.ours.append(bench.measure(self.launch, command, self.runs, turn == 0))
            if bench.peer and not outcome.knob:
                outcome.theirs.append(bench.peer.measure(self.runs))

    def attempt(self, job: Job) -> None:
        outcome = job.outcome
        target = "cuda" if outcome.knob else outcome.part.split()[0]
        if reason := self.absent.get(target) or self.absent.get(outcome.part):
            outcome.status, outcome.problem = "unavailable", reason
            return
        try:
            self.get_seconds_left()
            job.work(outcome)
            outcome.status = "passed"
        except OutOfTimeError:
            pass
        # PyTorch's errors are RuntimeErrors. One row's must not cost the others' results.
        except (AssertionError, RuntimeError, ToolError) as error:
            problem = " ".join(str(error).split())
            outcome.status, outcome.problem = "failed", problem
            if absence := next((x for x in ABSENCES if x in problem), None):
                reason = problem[problem.index(absence) :][:200]
                outcome.status, outcome.problem = "unavailable", reason
                self.absent[outcome.part] = reason
            else:
                print(f"{outcome.part}: {outcome.name} FAILED: {problem[:400]}", flush=True)

    def run(self, jobs: Sequence[Job], share: float) -> None:
        """Does those not yet done, until that share of the budget is spent."""
        # Work in this process cannot be cut short, so it gets a margin.
        self.deadline = self.start + self.budget * share * 0.97
        pending = [job for job in jobs if job.outcome.status == "out of time"]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            list(pool.map(self.attempt, [job for job in pending if job.is_check]))
        for job in pending:
            if not job.is_check:
                self.attempt(job)

    def plan_checks(self, target: str, sanitizer: str = "") -> list[Job]:
        part = f"{target} under {sanitizer}" if sanitizer else target
        command: list[str | Path] = [ROOT / "tir-run"]
        if sanitizer:
            path = os.pathsep.join([*os.get_exec_path(), "/usr/local/cuda/bin"])
            if not (program := shutil.which("compute-sanitizer", path=path)):
                self.absent[part] = "compute-sanitizer is not installed"
            # The runtime judges the driver's codes itself.
            flags = [f"--tool={sanitizer}", "--error-exitcode=1", "--report-api-errors=no"]
            command = [program or "", *flags, *command]
        return [
            Job(Outcome(part, x.name), functools.partial(self.verify, x, [*command, file]), True)
            for x in CHECKS
            if (file := ROOT / target / f"{x.name}.so").exists()
        ]

    def plan_time(self, outcome: Outcome, row: Row, file: str, turns: int = 1) -> Job:
        return Job(outcome, functools.partial(self.measure, row, ROOT / file, turns), False)


def plan(
    runner: Runner, targets: Sequence[str], rows: Sequence[Row], knobs: Sequence[dict[str, str]]
) -> list[tuple[list[Job], float]]:
    """The phases, the most useful first, each with the share of the budget by which it ends."""

    def plan_times(target: str, turns: int) -> list[Job]:
        part = f"{target} times"
        return [
            runner.plan_time(Outcome(part, x.name), x, f"{target}/timed_{x.name}.so", turns)
            for x in rows
        ]

    first, *others = targets
    phases = [(runner.plan_checks(first), 0.15), (plan_times(first, TURNS), 0.45)]
    if first == "cuda":
        by_name = {row.name: row for row in rows}
        tried = [
            runner.plan_time(
                Outcome("knobs", Path(x["file"]).stem, knob=x), by_name[x["row"]], x["file"]
            )
            for x in knobs
        ]
        sanitized = [job for name in SANITIZERS for job in runner.plan_checks(first, name)]
        phases += [(tried, 0.7), (sanitized, 0.9)]
    rest = [job for x in others for job in [*runner.plan_checks(x), *plan_times(x, 1)]]
    return [*phases, (rest, 1.0)]


def main() -> int:
    bundle = json.loads((ROOT / "bundle.json").read_text())
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.gpu.run", description=__doc__)
    add = parser.add_argument
    add("--target", action="append", choices=bundle["targets"], help="repeatable (default: all)")
    add("--budget", type=float, default=450, metavar="SECONDS", help="(default: %(default)s)")
    add("--runs", type=int, default=30, metavar="N", help="calls in a turn (default: %(default)s)")
    add("--json", type=Path, metavar="FILE", help="also write every outcome and time there")
    options = parser.parse_args()
    if options.budget <= 0 or options.runs < 1:
        parser.error("--budget and --runs must be positive")

    targets = [x for x in bundle["targets"] if x in (options.target or [x])]
    rows = [x for x in make_rows(bundle["shrink"]) if (ROOT / f"cuda/timed_{x.name}.so").exists()]
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(options.budget, options.runs, Path(folder))
        phases = plan(runner, targets, rows, bundle["knobs"])
        jobs = [job for some, _ in phases for job in some]
        # Time that is left at the end goes to what the phases had to skip.
        for some, share in [*phases, (jobs, 1.0)]:
            runner.run(some, share)

    outcomes = [job.outcome for job in jobs]
    if options.json:
        options.json.write_text(json.dumps([dataclasses.asdict(x) for x in outcomes], indent=1))
    print_knobs(outcomes)
    if rows:
        print_times(runner.torch, rows, outcomes)
    print_verdicts(outcomes)
    print(f"Took {time.monotonic() - runner.start:.0f} s of {options.budget:g}")
    statuses = {x.status for x in outcomes}
    if statuses == {"unavailable"}:
        print("error: this machine can run none of the targets", file=sys.stderr)
        return 1
    return 1 if "failed" in statuses else 3 if "out of time" in statuses else 0


if __name__ == "__main__":
    sys.exit(main())
