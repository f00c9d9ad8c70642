"""Usage: run_page.py PAGE PREFIX [FILE...]. Runs a page in a new folder that holds the files."""

import os
import shutil
import sys
from pathlib import Path

from tests.docs.page import PageError, run_page

page, distribution, *files = map(Path, sys.argv[1:])
home = Path(os.environ["TEST_TMPDIR"])
prefix, folder = home / ".local", home / "work"
shutil.copytree(distribution, prefix, copy_function=shutil.copy)
folder.mkdir()
for file in files:
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, folder / file)

environment = os.environ | {
    "HOME": str(home),
    "PATH": f"{prefix}/bin:{os.environ['PATH']}",
    "PYTHONPATH": f"{prefix}/lib/python3/dist-packages",
}
try:
    run_page(page.read_text(), folder, environment)
except PageError as error:
    sys.exit(f"{page}:{error}")
