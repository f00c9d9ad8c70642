"""Turns the output of `bazel aquery` on standard input into compile_commands.json."""

import json
import sys
from pathlib import Path
from typing import Any

# These name files of the build, which an editor must neither read nor write.
DROPPED_WITH_VALUE = {"-include-pch", "-MF", "-o"}


def make_entry(action: dict[str, Any]) -> dict[str, Any]:
    arguments = []
    given = iter(action["arguments"])
    for argument in given:
        if argument in DROPPED_WITH_VALUE:
            next(given)
        elif argument != "-MD":
            arguments.append(argument)
    # The build finds LLVM through the environment, which an editor does not share.
    for variable in action.get("environmentVariables", []):
        if variable["key"] == "CPLUS_INCLUDE_PATH":
            arguments += ["-isystem", variable["value"]]
    source = arguments[arguments.index("-c") + 1]
    return {"directory": str(Path.cwd()), "file": source, "arguments": arguments}


def main() -> None:
    text = sys.stdin.read()
    if not text:
        sys.exit("error: Bazel listed no commands; mend the error above and try again")
    entries = {entry["file"]: entry for entry in map(make_entry, json.loads(text)["actions"])}
    listed = [entries[file] for file in sorted(entries)]
    Path("compile_commands.json").write_text(json.dumps(listed, indent=1) + "\n")
    print(f"Wrote the commands of {len(listed)} files to compile_commands.json")


if __name__ == "__main__":
    main()
