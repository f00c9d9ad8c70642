# shellcheck shell=bash
# Runs the suite in benchmarks/ on freshly built tools.

source scripts/setup.sh

# These variables would override OpenBLAS's own choice of kernels.
run_suite() {
  env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE "$VENV/bin/python" -m benchmarks.main "$@"
}

# It runs the kernels on the simulator, and needs no GPU.
compare_gpu_code() {
  if [[ ! " $* " =~ \ (-h|--help|--list)\  ]]; then
    {
      need_build_tools
      build_tools
      "$BAZEL" build --show_result=0 //tests/gpu/simulator:libcuda.so.1
    } >&2
  fi
  LD_LIBRARY_PATH=$ROOT/bazel-bin/tests/gpu/simulator \
    "$VENV/bin/python" -m benchmarks.gpu.code_table "$@"
}

dev_bench() {
  need_venv "$VENV" requirements.txt
  if [[ " $* " == *" --gpu-code "* ]]; then
    compare_gpu_code "$@"
    return
  fi
  if [[ " $* " =~ \ (-h|--help|--list)\  ]]; then
    run_suite "$@"
    return
  fi

  # Only the selected rows' models are exported, since that needs PyTorch.
  local models
  models=$(run_suite --list-models "$@")
  {
    need_build_tools
    need_packages gcc pkgconf time
    # shellcheck disable=SC2086
    [[ -z $models ]] || need_models $models
    [[ ! " $* " =~ \ --(tuning|compilers)\  ]] ||
      need_venv "$CACHE/venv-compilers" requirements_compilers.txt
    build_tools
  } >&2
  run_suite "$@"
}
