"""These tests use tir as it is installed, each in a folder of its own."""

import os
import sys
from pathlib import Path

import pytest

PREFIX = Path("distribution").absolute()
os.environ["PATH"] = f"{PREFIX}/bin:{os.environ['PATH']}"
sys.path.insert(0, str(PREFIX / "lib/python3/dist-packages"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Temporary files go there too, so that a test sees what is left. The cache is elsewhere."""
    monkeypatch.chdir(tmp_path)
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
