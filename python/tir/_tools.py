"""Runs the command-line tools that come with the package.

The compiler stays in a process of its own, so its LLVM never meets another package's.
"""

import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

from tir._runtime import Error


class CompileWarning(UserWarning):
    """The warnings of a tool that succeeded."""


def find_tool(name: str) -> Path:
    package = Path(__file__).parent
    # A wheel holds an installation, and an installation holds the package.
    prefix = package / "prefix" if (package / "prefix").exists() else package.parents[3]
    return prefix / "bin" / name


def run_tool(name: str, arguments: Sequence[str], text: str = "", echoes: bool = False) -> str:
    """Gives it `text` as its standard input, and returns its output.

    If it `echoes`, its messages also go to standard error as they come.
    """
    lines = []
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(text.encode())
        given.seek(0)
        command = [str(find_tool(name)), *arguments]
        with subprocess.Popen(command, stdin=given, stdout=printed, stderr=subprocess.PIPE) as tool:
            try:
                for line in tool.stderr or ():
                    lines.append(line.decode(errors="backslashreplace"))
                    sys.stderr.write(lines[-1] if echoes else "")
            except BaseException:
                tool.terminate()
                raise
        printed.seek(0)
        output = printed.read().decode(errors="backslashreplace")
    messages = "".join(lines).strip()
    if tool.returncode != 0:
        raise Error(messages or f"{name} ended with the status {tool.returncode}")
    if "warning: " in messages and not echoes:
        warnings.warn(messages, CompileWarning, stacklevel=3)
    elif messages and not echoes:
        print(messages, file=sys.stderr)
    return output


def main() -> None:
    """The wheel's commands."""
    tool = find_tool(Path(sys.argv[0]).name)
    os.execv(tool, [str(tool), *sys.argv[1:]])
