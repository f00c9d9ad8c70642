# shellcheck shell=bash
# Packs the GPU checks and benchmarks, compiled by freshly built tools.

source scripts/setup.sh

dev_gpu_bundle() {
  need_venv "$VENV" requirements.txt
  if [[ $# -gt 0 && $1 != -* ]]; then
    set -- "$(caller_path "$1")" "${@:2}"
    {
      need_build_tools
      build_tools
    } >&2
  fi
  "$VENV/bin/python" -B -m benchmarks.gpu.pack "$@"
}
