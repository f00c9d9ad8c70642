"""Compiles one row, compares its results with the peer's, and times the two in turns."""

import dataclasses
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx

from benchmarks.rows import Row, Scheduled

# How long each side is timed in each turn.
TURN_MS = 300


class RowError(Exception):
    """A tool failed, or gave other results than the peer."""


@dataclasses.dataclass(frozen=True)
class Usage:
    stdout: str
    stderr: str
    seconds: float
    peak_bytes: int


def tool(*command: str | Path) -> Usage:
    # A direct child would report at least this process's memory as its peak.
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            ["/usr/bin/time", "--format=%e %M", f"--output={report.name}", *command],
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise RowError(f"{command[0]} ended with {done.returncode}: {done.stderr.strip()}")
        seconds, kibibytes = report.read().split()
    return Usage(done.stdout, done.stderr, float(seconds), int(kibibytes) * 1024)


class Trial:
    """A row, compiled into a folder."""

    def __init__(self, row: Row, target: str, folder: Path) -> None:
        self.peer = row.peer
        self.model, self.feed = row.prepare(folder)
        self.artifact = folder / "model.so"
        flags = row.flags(target) if isinstance(row, Scheduled) else []
        self.compilation = tool(
            "tir-compile", self.model, f"--target={target}", *flags, "-o", self.artifact
        )
        self.inputs = [folder / f"input{i}.npy" for i in range(len(self.feed))]
        for path, value in zip(self.inputs, self.feed.values(), strict=True):
            np.save(path, value)
        self.run_peak_bytes = 0

    def weight_bytes(self) -> int:
        if self.model.suffix != ".onnx":
            return 0
        weights = onnx.load(self.model).graph.initializer
        return sum(onnx.numpy_helper.to_array(weight).nbytes for weight in weights)

    def time(self, threads: int, turns: int) -> tuple[float, float]:
        """The median milliseconds of tir and of the peer."""
        expected, estimate = self.peer.run(self.model, self.feed, threads, runs=3)
        outputs = [self.artifact.with_name(f"output{i}.npy") for i in range(len(expected))]
        self._run(threads, *[f"--output={path}" for path in outputs])
        for path, value in zip(outputs, expected, strict=True):
            actual, limit = np.load(path), 1e-4 * np.abs(value).max()
            if actual.shape != value.shape or not np.abs(actual - value).max() <= limit:
                raise RowError(f"{path.stem} differs from {self.peer.name}'s on {threads} threads")

        runs = max(5, round(TURN_MS / estimate))
        ours, theirs = [], []
        for _ in range(turns):
            report = self._run(
                threads, "--benchmark", "--json", f"--warmup={runs}", f"--runs={runs}"
            )
            ours.append(json.loads(report)["median_ms"])
            theirs.append(self.peer.run(self.model, self.feed, threads, runs)[1])
        return statistics.median(ours), statistics.median(theirs)

    def _run(self, threads: int, *flags: str) -> str:
        inputs = [f"--input={path}" for path in self.inputs]
        usage = tool("tir-run", self.artifact, f"--threads={threads}", *inputs, *flags)
        self.run_peak_bytes = max(self.run_peak_bytes, usage.peak_bytes)
        return usage.stdout
