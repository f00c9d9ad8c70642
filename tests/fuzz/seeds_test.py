"""Each fuzzer passes on its seeds, and on the inputs that once made it fail."""

import subprocess

import pytest

from tests.fuzz.seeds import SEEDS, write_seeds


@pytest.mark.parametrize("name", SEEDS)
def test_seeds(name, tmp_path):
    write_seeds(name, tmp_path)
    seeds = sorted(tmp_path.iterdir())
    assert len(seeds) > 1
    done = subprocess.run([f"tests/fuzz/{name}", *seeds], capture_output=True, errors="replace")
    assert done.returncode == 0, done.stderr[-3000:]
