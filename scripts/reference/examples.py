"""Finds the marked cases of the lit tests, and runs them.

A case starts at `// EXAMPLE NAME` or `// EXAMPLE NAME: FLAGS`, and ends at `// END EXAMPLE`, at
`// -----` or with its file. The last flag is the one shown; any before it prepare the input. An
option whose value is `%t` names a file that is shown too.
"""

import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

MARK = re.compile(r"^// EXAMPLE ([\w.-]+)(?:: (.*))?$", re.M)
END = re.compile(r"^// (END EXAMPLE|-----)|\Z", re.M)
COMMENT = re.compile(r"^ *//.*\n", re.M)
PLAIN_MODULE = re.compile(r"module (attributes {tir.version = [^,]*} )?{")
SCHEDULE = re.compile(r"^( *)transform.named_sequence .*\n(?s:.*?)^\1}\n", re.M)
EMPTY_MODULE = re.compile(r"^ *module attributes {transform.with_named_sequence} {\s*}\n", re.M)


@dataclass
class Example:
    file: Path
    flags: list[str]
    source: str
    # Whether the case expects an error.
    fails: bool

    def run(self, flags: list[str]) -> tuple[str, str]:
        """The IR, and all else that the run wrote."""
        with tempfile.NamedTemporaryFile() as scratch:
            done = subprocess.run(
                ["tir-opt", *(flag.replace("=%t", f"={scratch.name}") for flag in flags)],
                input=self.source,
                cwd=self.file.parent,
                capture_output=True,
                text=True,
            )
            written = Path(scratch.name).read_text()
        if self.fails and flags == self.flags and done.returncode == 1:
            return "", done.stderr.strip()
        if done.returncode != 0:
            sys.exit(f"error: the example in {self.file} fails with {flags}:\n{done.stderr}")
        return without_plain_module(done.stdout), (done.stderr + written).strip()


def without_plain_module(text: str) -> str:
    lines = text.strip().splitlines()
    if PLAIN_MODULE.fullmatch(lines[0]) and len(lines) > 2:
        lines = lines[1:-1]
    return textwrap.dedent("\n".join(lines))


def without_schedule(text: str) -> str:
    return EMPTY_MODULE.sub("", SCHEDULE.sub("", text + "\n"))


def find_examples() -> dict[str, Example]:
    examples: dict[str, Example] = {}
    for file in sorted(Path("tests").rglob("*.mlir")):
        text = file.read_text(errors="replace")
        for mark in MARK.finditer(text):
            name, case = mark[1], END.split(text[mark.end() :], maxsplit=1)[0]
            if name in examples:
                sys.exit(f"error: both {examples[name].file} and {file} have an example of {name}")
            default = "--transform-interpreter" if name.startswith("transform.") else f"--{name}"
            source = COMMENT.sub("", case).strip() + "\n"
            examples[name] = Example(
                file, shlex.split(mark[2] or default), source, "expected-error" in case
            )
    return examples
