"""Reads the definitions of TableGen files."""

import json
import subprocess
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

LLVM = "/usr/lib/llvm-22"


class Record:
    """One `def`. A field that refers to another definition gives its Record."""

    def __init__(self, name: str, everything: dict[str, Any]):
        self.fields: dict[str, Any] = everything[name]
        self.everything = everything

    def __getitem__(self, field: str) -> Any:
        return self._resolve(self.fields.get(field))

    def _resolve(self, value: Any) -> Any:
        match value:
            case {"kind": "def", "def": name}:
                return Record(name, self.everything)
            case {"kind": "dag", "args": arguments}:
                return [(name, self._resolve(argument)) for argument, name in arguments]
            case list():
                return [self._resolve(element) for element in value]
        return value

    def is_a(self, class_name: str) -> bool:
        return class_name in self.fields["!superclasses"]

    def text(self, field: str) -> str:
        return textwrap.dedent(self[field] or "").strip()


def read_records(files: Iterable[Path], class_name: str) -> list[Record]:
    """The definitions of this class in the files, and in those that they include."""
    records = {}
    for file in sorted(files):
        command = [f"{LLVM}/bin/llvm-tblgen", "--dump-json", "-I.", f"-I{LLVM}/include", str(file)]
        everything = json.loads(subprocess.check_output(command))
        for name in everything["!instanceof"].get(class_name, []):
            records[name] = Record(name, everything)
    return list(records.values())
