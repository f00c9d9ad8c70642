# shellcheck shell=bash disable=SC2034
# The places and helpers that all scripts share. Sourcing it changes to the root of the checkout.

CALLER=$PWD
ROOT=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
CACHE=$HOME/.cache/tir
CONDA=$CACHE/conda
VENV=$CACHE/venv
VENV_MODELS=$CACHE/venv-models
MODELS=$CACHE/models
cd "$ROOT" || exit

say() { echo "==> $*" >&2; }

die() {
  echo "error: $*" >&2
  exit 1
}

# Prints a command as a user would type it, and runs it.
show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

# The absolute form of a path that the user gave.
caller_path() { (cd "$CALLER" && realpath --canonicalize-missing --no-symlinks -- "$1"); }

# Builds the files of an installation in DISTRIBUTION, and puts the tools on PATH.
build_tools() {
  say "Building the tools"
  "$BAZEL" build --show_result=0 //:distribution
  DISTRIBUTION=$ROOT/bazel-bin/distribution
  PATH=$DISTRIBUTION/bin:$PATH
}
