# shellcheck shell=bash
# Runs the test models of the onnx package on freshly built tools.

source scripts/setup.sh

dev_onnx_tests() {
  need_venv "$VENV" requirements.txt
  if [[ ! " $* " =~ \ (-h|--help)\  ]]; then
    {
      need_build_tools
      build_tools
    } >&2
  fi
  "$VENV/bin/python" -B -m scripts.onnx_suite.main "$@"
}
