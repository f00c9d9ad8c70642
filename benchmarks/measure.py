"""Compiles one row, compares its results with its peers', and times them all in turns."""

import dataclasses
import statistics
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import onnx

from benchmarks import cuts, rows, sides
from benchmarks.sides import Array, Side, Work
from benchmarks.tool import RowError, Usage

# How long each side is timed in each turn.
TURN_MS = 50
# A ratio of times that no noise explains.
FAR = 2.5

LIBRARIES = {
    rows.ONNX_RUNTIME: sides.load_onnx_runtime,
    rows.OPENBLAS: sides.load_openblas,
    rows.COPY: sides.load_copy,
}


@dataclasses.dataclass
class Result:
    compilation: Usage
    operations: int
    # For each number of threads, tir's median milliseconds, and each peer's time over tir's. A peer
    # that cannot run the row has none.
    milliseconds: dict[int, float] = dataclasses.field(default_factory=dict)
    speeds: dict[int, dict[str, float]] = dataclasses.field(default_factory=dict)
    # Of tir and of each peer.
    peak_bytes: dict[str, int] = dataclasses.field(default_factory=dict)
    # From the first peer's results, as a share of the largest.
    error: float = 0
    # Of the peer that has fixed sizes, and its flags.
    fixed_compilation: Usage | None = None
    fixed_flags: Sequence[str] = ()


class RefusalError(RowError):
    """tir does not compile a model that it is known to lack an operator for."""


def get_error(actual: list[Array], expected: list[Array]) -> float:
    if [x.shape for x in actual] != [x.shape for x in expected]:
        return np.inf
    errors = [np.abs(x - y).max() / np.abs(y).max() for x, y in zip(actual, expected, strict=True)]
    return float(np.nan_to_num(np.max(errors), nan=np.inf))


def get_size_flags(work: Work) -> list[str]:
    sizes: dict[str, int] = {}
    for argument in onnx.load(work.model, load_external_data=False).graph.input:
        names = [dim.dim_param for dim in argument.type.tensor_type.shape.dim]
        sizes |= dict(zip(names, work.feed[argument.name].shape, strict=True))
    return [f"--dim={name}={size}" for name, size in sizes.items() if name]


class Trial:
    """A row's artifact beside its peers, on one set of inputs."""

    def __init__(
        self,
        row: rows.Row,
        work: Work,
        tir: sides.Tir,
        flags: list[str],
        compilers: bool,
        stack: ExitStack,
    ) -> None:
        self.row, self.work, self.tir, self.flags, self.stack = row, work, tir, flags, stack
        tir.take_inputs(work)
        self.result = Result(self.tir.compilation, self.tir.count_operations())
        self.peers: dict[str, Side] = {}
        for name in row.peers:
            if name not in (rows.TVM, rows.IREE):
                self.peers[name] = self._make_peer(name)

        reference = self.peers.get(rows.OPENBLAS) or self.peers.get(rows.ONNX_RUNTIME)
        reference = reference or self._make_peer(rows.ONNX_RUNTIME)
        self.expected = reference.run(1, 1, outputs=True).outputs
        self.compilers = {}
        for name in row.peers:
            if name in (rows.TVM, rows.IREE) and compilers:
                try:
                    self.compilers[name] = sides.Compiler(name, self.work)
                except RowError as error:
                    print(f"{name} cannot compile it: {str(error)[-300:]}", file=sys.stderr)

    def _make_peer(self, name: str) -> Side:
        if name in LIBRARIES:
            return sides.Library(LIBRARIES[name], self.work, self.stack)
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        if name == rows.FIXED:
            work = Work(self.work.model, self.work.feed, folder)
            self.result.fixed_flags = flags = get_size_flags(work)
            fixed = sides.Tir(work, self.flags + flags)
            self.result.fixed_compilation = fixed.compilation
            return fixed
        first = {name: value[:1] for name, value in self.work.feed.items()}
        batch = len(next(iter(self.work.feed.values())))
        return sides.Tir(Work(self.work.model, first, folder), self.flags, calls=batch)

    def _count_runs(self, peer: str) -> float:
        """How many runs of the peer do the work of one of tir's."""
        inputs = list(self.work.feed.values())
        if peer == rows.COPY:
            return sum(x.nbytes for x in inputs + self.expected) / (2 * inputs[0].nbytes)
        return 1

    def _try_compilers(self, threads: int, runs: int) -> dict[str, float]:
        """The milliseconds of those that give the right results."""
        times = {}
        for name, compiler in self.compilers.items():
            try:
                timing = compiler.run(threads, runs)
                if get_error(timing.outputs, self.expected) > 10 * self.row.tolerance:
                    raise RowError("its results are wrong")
                times[name] = timing.milliseconds
            except RowError as error:
                print(f"{name} cannot run it: {str(error)[-300:]}", file=sys.stderr)
        return times

    def _check(self, name: str, outputs: list[Array], threads: int) -> float:
        expected = self.expected
        if isinstance(self.row, rows.Shipped) and self.row.cuts:
            expected = cuts.follow(self.work, self.row.cuts, outputs)
        if (error := get_error(outputs, expected)) > self.row.tolerance:
            raise RowError(f"{name} are off by {error:.2g} on {threads} threads")
        return error

    def time(self, threads: int, turns: int) -> None:
        result = self.result
        first = self.tir.run(threads, 2, outputs=True)
        result.error = max(result.error, self._check("its results", first.outputs, threads))
        if fixed := self.peers.get(rows.FIXED):
            outputs = fixed.run(threads, 1, outputs=True).outputs
            self._check("its results with fixed sizes", outputs, threads)

        runs = max(1, round(TURN_MS / first.milliseconds))
        medians = self._try_compilers(threads, runs)
        # One turn tells for a compiler that is far behind.
        near = {x: self.compilers[x] for x, ms in medians.items() if ms < FAR * first.milliseconds}
        everyone: dict[str, Side] = {"tir": self.tir, **self.peers, **near}
        times: dict[str, list[float]] = {name: [] for name in everyone}
        for _ in range(turns):
            for name, side in everyone.items():
                timing = side.run(threads, runs)
                times[name].append(timing.milliseconds * self._count_runs(name))
                result.peak_bytes[name] = max(result.peak_bytes.get(name, 0), timing.peak_bytes)
        medians |= {name: statistics.median(samples) for name, samples in times.items()}
        result.milliseconds[threads] = ours = medians.pop("tir")
        result.speeds[threads] = {name: theirs / ours for name, theirs in medians.items()}


def measure(
    row: rows.Row, target: str, compilers: bool, counts: list[int], turns: int
) -> list[Result]:
    """Compiles the row once, and gives a result for each of its sizes."""
    with tempfile.TemporaryDirectory() as folder:
        works = [Work(*row.prepare(Path(folder)), Path(folder))]
        if isinstance(row, rows.Shipped):
            works += [dataclasses.replace(works[0], feed=row.make_feed(*x)) for x in row.sizes[1:]]
        flags = [f"--target={target}"]
        flags += row.get_flags(target) if isinstance(row, rows.Scheduled) else []
        try:
            tir = sides.Tir(works[0], flags)
        except RowError as error:
            if isinstance(row, rows.Shipped) and row.may_be_refused:
                raise RefusalError(error) from error
            raise
        results = []
        for work in works:
            with ExitStack() as stack:
                trial = Trial(row, work, tir, flags, compilers, stack)
                for threads in counts:
                    trial.time(threads, turns)
            results.append(trial.result)
        return results
