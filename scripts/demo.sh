# shellcheck shell=bash
# Takes a small model through the three tools, showing each command.

source scripts/setup.sh

dev_demo() {
  (($# == 0)) || die "./dev demo takes no arguments"
  need_build_tools
  build_tools

  local work=$CACHE/demo
  mkdir -p "$work"
  cp examples/mlp/mlp.mlir "$work"
  cd "$work" || exit
  "$VENV/bin/python" -c 'import numpy as np
np.save("x.npy", np.random.default_rng(0).random((4, 784), np.float32))'

  show cat mlp.mlir
  show tir-opt mlp.mlir --relax-to-tir -o kernels.mlir
  show head -n 30 kernels.mlir
  show tir-compile kernels.mlir --target=cpu -o mlp.so
  show tir-run mlp.so --describe
  show tir-run mlp.so --input=x.npy
  show tir-run mlp.so --input=x.npy --benchmark

  echo
  say "These files are in $work. To use the tools yourself: ./dev install ~/.local"
}
