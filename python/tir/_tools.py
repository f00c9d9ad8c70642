"""Runs the command-line tools that come with the package.

The compiler stays in a process of its own, so its LLVM never meets another package's.
"""

import os
import subprocess
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from tir._runtime import Error


class CompileWarning(UserWarning):
    """What a tool printed although it succeeded."""


def find_tool(name: str) -> Path:
    package = Path(__file__).parent
    # A wheel holds an installation, and an installation holds the package.
    prefix = package / "prefix" if (package / "prefix").exists() else package.parents[3]
    return prefix / "bin" / name


def run_tool(name: str, arguments: Sequence[str], text: str = "") -> str:
    """Gives it `text` as its standard input, and returns its output."""
    done = subprocess.run(
        [find_tool(name), *arguments],
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
    )
    messages = done.stderr.strip()
    if done.returncode != 0:
        raise Error(messages or f"{name} ended with the status {done.returncode}")
    if messages:
        warnings.warn(messages, CompileWarning, stacklevel=3)
    return done.stdout


def main() -> None:
    """The wheel's commands."""
    tool = find_tool(Path(sys.argv[0]).name)
    os.execv(tool, [str(tool), *sys.argv[1:]])
