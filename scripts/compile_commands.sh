# shellcheck shell=bash
# Writes compile_commands.json from the commands that Bazel would run.

source scripts/setup.sh

dev_compile_commands() {
  (($# == 0)) || die "./dev compile-commands takes no arguments"
  need_build_tools
  say "Generating the headers that sources include"
  "$BAZEL" query --noshow_progress 'kind("genrule", //...)' | xargs "$BAZEL" build --show_result=0
  "$BAZEL" aquery --noshow_progress --output=jsonproto --noinclude_artifacts \
    'mnemonic("CppCompile", //...)' | "$VENV/bin/python" -B -m scripts.compile_commands
}
