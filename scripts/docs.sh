# shellcheck shell=bash
# Generates docs/reference from the definitions, and from runs of tir-opt.

source scripts/setup.sh

dev_docs() {
  (($# == 0)) || die "./dev docs takes no arguments"
  need_build_tools
  "$BAZEL" build --show_result=0 //tools/opt:tir-opt
  PATH=$ROOT/bazel-bin/tools/opt:$PATH "$VENV/bin/python" -B -m scripts.reference.main
}
