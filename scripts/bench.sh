# shellcheck shell=bash
# Runs the suite in benchmarks/ on freshly built tools.

source scripts/setup.sh

# These variables would override OpenBLAS's own choice of kernels.
run_suite() {
  env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE "$VENV/bin/python" -m benchmarks.main "$@"
}

dev_bench() {
  need_venv "$VENV" requirements.txt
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
