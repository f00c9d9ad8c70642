"""These tests use tir as it is installed."""

import os
import sys
from pathlib import Path

PREFIX = Path("distribution").absolute()
os.environ["PATH"] = f"{PREFIX}/bin:{os.environ['PATH']}"
os.environ["PKG_CONFIG_PATH"] = str(PREFIX / "lib/pkgconfig")
sys.path.insert(0, str(PREFIX / "lib/python3/dist-packages"))
