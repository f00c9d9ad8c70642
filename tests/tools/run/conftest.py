"""Runs tir-run on the hand-written artifacts, in a folder of each test's own."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ARTIFACTS = Path("tests/runtime").absolute()


class Runner:
    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(["tir-run", *arguments], check=False, **options)

    def __call__(self, *arguments, **options):
        result = self.start(*arguments, **options)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    def error(self, *arguments, **options):
        """Expects one line of error, and no change to the folder."""
        before = self.files()
        result = self.start(*arguments, **options)
        message = result.stderr.decode()
        assert result.returncode == 1, message
        assert ": error: " in message
        assert message.count("\n") == 1
        assert self.files() == before
        return message

    def files(self):
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The folder holds one.so, many.so, foreign.so and an f32[2, 3] in x.npy."""
    shutil.copyfile(ARTIFACTS / "one_function.so", tmp_path / "one.so")
    shutil.copyfile(ARTIFACTS / "many_functions.so", tmp_path / "many.so")
    shutil.copyfile(ARTIFACTS / "foreign.so", tmp_path / "foreign.so")
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.arange(6, dtype=np.float32).reshape(2, 3))
    return Runner()
