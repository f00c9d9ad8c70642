"""What is installed for plugins is whole, and works from a prefix with an awkward name."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return shutil.copytree("distribution", tmp_path_factory.mktemp("installed") / "it's here")


def new_pass(prefix, name, folder):
    command = [prefix / "bin/tir-new-pass", name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def installed(prefix, pattern):
    root = prefix / "include/tir"
    return sorted(str(file.relative_to(root)) for file in root.rglob(pattern))


def test_headers_need_only_the_installation(prefix, tmp_path):
    source = tmp_path / "all.cc"
    source.write_text("".join(f'#include "{header}"\n' for header in installed(prefix, "*.h")))
    config = f"--config={prefix}/share/tir/plugin.cfg"
    subprocess.run(["clang++-22", config, "-fsyntax-only", source], cwd=tmp_path, check=True)


def test_the_manual_lists_the_headers(prefix):
    section = Path("docs/plugins.md").read_text().partition("## Headers")[2]
    listed = [
        f"{folder}/{name}"
        for folder, names in re.findall(r"^\| `([a-z/]+)` \|(.*?)\|", section, re.M)
        for name in re.findall(r"`(.*?)`", names)
    ]
    assert sorted(listed) == sorted(installed(prefix, "*.h") + installed(prefix, "*.td"))


def test_new_pass_names_the_prefix(prefix, tmp_path):
    done = new_pass(prefix, "fold-scales", tmp_path)
    command = next(line for line in done.stdout.splitlines() if "clang++" in line)
    assert shlex.split(command)[1] == f"--config={prefix}/share/tir/plugin.cfg"
    lit = ["/usr/lib/llvm-22/bin/lit", "--show-tests", tmp_path / "fold-scales"]
    assert "fold_scales.mlir" in subprocess.check_output(lit, text=True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("taken", "exists already"),
        ("cse", "has a flag --cse already"),
        ("plugin", "has a flag --plugin already"),
        ("My_Pass", "cannot name a pass"),
        ("a/b", "cannot name a pass"),
        ("a--b", "cannot name a pass"),
        ("", "cannot name a pass"),
    ],
)
def test_refused_pass_leaves_nothing(prefix, tmp_path, name, message):
    (tmp_path / "taken").mkdir()
    done = new_pass(prefix, name, tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert list(tmp_path.rglob("*")) == [tmp_path / "taken"]
