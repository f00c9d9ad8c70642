"""Generates docs/reference with the tir-opt on PATH, or with --check fails if it is stale."""

import difflib
import os
import sys
from pathlib import Path

from scripts.reference import pages
from scripts.reference.examples import find_examples


def generate() -> dict[Path, str]:
    examples = find_examples()
    texts = {
        "annotations": pages.annotations_page(),
        "ops": pages.ops_page(),
        "passes": pages.passes_page(examples),
        "primitives": pages.primitives_page(examples),
    }
    for name, example in examples.items():
        sys.exit(f"error: {example.file} has an example of {name}, which is no pass or primitive")
    return {Path(f"docs/reference/{name}.md"): text for name, text in texts.items()}


def main() -> None:
    # Under Bazel this file is a link into the checkout, where all the sources are.
    os.chdir(Path(__file__).resolve().parents[2])
    for file, text in generate().items():
        old = file.read_text() if file.exists() else ""
        if old == text:
            continue
        if "--check" in sys.argv:
            print(*difflib.unified_diff(old.splitlines(), text.splitlines(), lineterm=""), sep="\n")
            sys.exit(f"error: {file} is stale; run ./dev docs")
        file.write_text(text)
        print("Wrote", file)


if __name__ == "__main__":
    main()
