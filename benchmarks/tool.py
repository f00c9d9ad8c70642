"""Runs a program, and measures its time and memory."""

import dataclasses
import os
import subprocess
import tempfile
from pathlib import Path


class RowError(Exception):
    """A tool failed, or gave other results than the peer."""


@dataclasses.dataclass(frozen=True)
class Usage:
    stdout: str
    stderr: str
    seconds: float
    peak_bytes: int


def tool(*command: str | Path, cache: Path | None = None) -> Usage:
    """The cache of compiled kernels is empty, unless its folder is given."""
    # A direct child would report at least this process's memory as its peak.
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            ["/usr/bin/time", "--format=%e %M", f"--output={report.name}", *command],
            capture_output=True,
            text=True,
            env=os.environ | {"XDG_CACHE_HOME": str(cache or empty)},
        )
        if done.returncode != 0:
            raise RowError(f"{command[0]} ended with {done.returncode}: {done.stderr.strip()}")
        seconds, kibibytes = report.read().split()
    return Usage(done.stdout, done.stderr, float(seconds), int(kibibytes) * 1024)
