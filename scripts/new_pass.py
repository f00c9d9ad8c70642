"""Adds a pass and its test to a phase of the tree in the current folder."""

import argparse
import re
import sys
from pathlib import Path

from share.new_pass import check_name, class_name, fill

ROOT = Path(__file__).parents[1]
DEPENDENCIES = ["//ir/relax", "//support:rewrite"]
TEST_BUILD = 'load("//bazel:lit.bzl", "lit_tests")\n\nlit_tests(name = "lit")\n'


def add_to_list(rule: str, attribute: str, items: list[str]) -> str:
    """Keeps the list as buildifier would: local labels first, one item a line."""
    found = re.search(rf"^    {attribute} = \[(.*?)\],$", rule, re.M | re.S)
    if not found:
        sys.exit(f"error: the phase's library has no list '{attribute}'; add the pass by hand")
    merged = {*re.findall(r'"(.*?)"', found[1]), *items}
    ordered = sorted(merged, key=lambda item: (item.startswith("//"), re.split("[.:]", item)))
    lines = "".join(f'        "{item}",\n' for item in ordered)
    return f"{rule[: found.start(1)]}\n{lines}    {rule[found.end(1) :]}"


def add_to_library(build: Path, source: str) -> str:
    text = build.read_text()
    rules: list[str] = re.findall(r"^mlir_library\(.*?^\)", text, re.M | re.S)
    for rule in rules:
        if '"passes.h"' in rule:
            edited = add_to_list(add_to_list(rule, "srcs", [source]), "deps", DEPENDENCIES)
            return text.replace(rule, edited)
    sys.exit(f"error: no mlir_library of {build} has passes.h; add the pass by hand")


def check_pass_is_new(flag: str) -> None:
    """A definition may spell its flag without the prefix, which its class then adds."""
    for file in [*Path().glob("*/passes.td"), *Path().glob("*/*/passes.td")]:
        if re.search(rf'def {class_name(flag)}\b|Pass<"{flag}"', file.read_text()):
            sys.exit(f"error: {file} has a pass '{flag}' already; choose another name")


def make_changes(phase: str, flag: str) -> dict[Path, str]:
    stem = flag.partition("-")[2].replace("-", "_")
    folder, tests = Path("passes", phase), Path("tests/passes", phase)
    source, test = folder / f"{stem}.cc", tests / f"{stem}.mlir"
    for file in (source, test):
        if file.exists() or file.is_symlink():
            sys.exit(f"error: {file} exists already; choose another name")

    name = class_name(flag)
    values = {"PHASE": phase, "FLAG": flag, "CLASS": name, "MACRO": name.upper()}
    entry = fill(ROOT / "scripts/templates/pass.td.in", **values)
    mark = f"// EXAMPLE {flag}\n"
    changes = {
        source: fill(ROOT / "scripts/templates/pass.cc.in", **values),
        test: fill(ROOT / "share/templates/test.mlir.in", OPTIONS=f"--{flag}", MARK=mark),
        folder / "passes.td": (folder / "passes.td").read_text() + entry,
        folder / "BUILD": add_to_library(folder / "BUILD", source.name),
    }
    if not (tests / "BUILD").exists():
        changes[tests / "BUILD"] = TEST_BUILD
    return changes


def main() -> None:
    phases = sorted(file.parent.name for file in Path("passes").glob("*/passes.td"))
    parser = argparse.ArgumentParser(prog="./dev new-pass", description=__doc__)
    parser.add_argument("phase", choices=phases, help="a folder of passes/")
    parser.add_argument("name", help="such as fold-scales; the flag gets 'relax-' or 'tir-' too")
    arguments = parser.parse_args()
    phase, flag = arguments.phase, arguments.name

    check_name(flag)
    if not flag.startswith(("relax-", "tir-")):
        flag = ("relax-" if phase in ("relax", "layout") else "tir-") + flag
    check_pass_is_new(flag)
    changes = make_changes(phase, flag)
    for file, text in changes.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    print(*(f"Wrote {file}" for file in changes), sep="\n")
    test = next(file for file in changes if file.suffix == ".mlir")
    print(f"\nTo test --{flag}: ./dev test {test}\nTo put it in the reference: ./dev docs")


if __name__ == "__main__":
    main()
