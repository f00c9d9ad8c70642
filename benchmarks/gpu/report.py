"""What a run of the bundle found, and its tables."""

import collections
import dataclasses
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.gpu.rows import Row


@dataclasses.dataclass
class Outcome:
    """Of one check, or of one artifact of a row."""

    # As in "cuda", "cuda under memcheck", "cuda times" and "knobs".
    part: str
    name: str
    # One of "passed", "failed", "unavailable" and "out of time".
    status: str = "out of time"
    problem: str = ""
    # The median milliseconds of each turn.
    ours: list[float] = dataclasses.field(default_factory=list)
    theirs: list[float] = dataclasses.field(default_factory=list)
    # For a variation, its entry in bundle.json.
    knob: dict[str, str] = dataclasses.field(default_factory=dict)

    @property
    def milliseconds(self) -> float:
        return statistics.median(self.ours)


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for cells in [head, ["---"] * len(head), *rows]:
        print("|", " | ".join(map(str, cells)), "|")


def get_ratio(row: Row, outcome: Outcome) -> float:
    """A copy makes two passes over memory."""
    return statistics.median(outcome.theirs) * (row.passes or 2) / 2 / outcome.milliseconds


def format_time(row: Row, outcome: Outcome) -> str:
    if outcome.status != "passed":
        return outcome.status
    time = f"{outcome.milliseconds:.3f} ms"
    return f"{get_ratio(row, outcome):.2f} ({time})" if outcome.theirs else time


def print_times(torch: Any, rows: Sequence[Row], outcomes: Sequence[Outcome]) -> None:
    """The goal is for the first target, and is judged only beside PyTorch on a GPU."""
    on_gpu = torch and torch.cuda.is_available()
    title = "Without PyTorch there are no ratios, and a row's artifacts need only agree"
    if torch:
        device = torch.cuda.get_device_name() if on_gpu else "the CPU"
        title = f"Speed as a ratio to PyTorch {torch.__version__} on {device}"
    times = {(x.part.split()[0], x.name): x for x in outcomes if x.part.endswith(" times")}
    targets = list(dict.fromkeys(target for target, _ in times))
    table = []
    for row in rows:
        cells = [times[target, row.name] for target in targets]
        goal = str(row.goal or "")
        if on_gpu and row.goal and cells[0].status == "passed":
            goal += ", met" if get_ratio(row, cells[0]) >= row.goal else ", MISSED"
        against = "a copy" if row.passes else "a CUDA graph" if row.is_graph else "PyTorch"
        table.append([row.name, against, goal, *(format_time(row, x) for x in cells)])
    print_table(title, ["Row", "Against", "Goal", *targets], table)


def print_knobs(outcomes: Sequence[Outcome]) -> None:
    passed = [x for x in outcomes if x.status == "passed"]
    defaults = {x.name: x for x in passed if x.part == "cuda times"}
    groups = collections.defaultdict(list)
    for x in passed:
        if x.knob and x.knob["row"] in defaults:
            groups[x.knob["row"], x.knob["knob"], x.knob["default"]].append(x)
    table = []
    for (row, knob, default), tried in groups.items():
        usual = defaults[row]
        speeds = {x.knob["value"]: usual.milliseconds / x.milliseconds for x in tried}
        noise = (max(usual.ours) - min(usual.ours)) / usual.milliseconds
        best = max(speeds, key=lambda value: speeds[value])
        others = ", ".join(f"{value}: {speed:.2f}" for value, speed in speeds.items())
        best = best if speeds[best] > 1 + noise else default
        table.append([row, knob, default, best, others, f"{noise:.2f}"])
    if table:
        title = "Knobs: speed as a ratio to the default's. The best must gain more than the noise"
        print_table(title, ["Row", "Knob", "Default", "Best", "Others", "Noise"], table)


def print_verdicts(outcomes: Sequence[Outcome]) -> None:
    print()
    for part in dict.fromkeys(x.part for x in outcomes):
        some = [x for x in outcomes if x.part == part]
        counts = collections.Counter(x.status for x in some)
        if counts["unavailable"] == len(some):
            print(f"{part}: not run: {some[0].problem}")
            continue
        rest = [f", {count} {status}" for status, count in counts.items() if status != "passed"]
        print(f"{part}: {counts['passed']} of {len(some)} passed{''.join(rest)}")
        if failed := [x.name for x in some if x.status == "failed"]:
            print("  failed:", *failed[:8], *["..."] * (len(failed) > 8))
