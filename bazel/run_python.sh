#!/bin/bash
# Starts a test's interpreter with the files named in PROGRAMS, the interpreter among them, on PATH.
set -euo pipefail

for program in $PROGRAMS; do
  PATH="$PWD/$(dirname "$program"):$PATH"
done
export XDG_CACHE_HOME=$TEST_TMPDIR
PYTHONPATH="$PWD" PYTHONSAFEPATH=1 exec python "$@"
