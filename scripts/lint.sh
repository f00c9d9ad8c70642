# shellcheck shell=bash
# Runs the formatters and linters. Each lint_NAME function succeeds if it has no finding.

source scripts/setup.sh

LINTERS=(clang_format buildifier ruff mypy clang_tidy)

# sources FIND_TEST... prints the matching files outside hidden folders, each followed by a NUL.
sources() { find . -mindepth 1 -name '.*' -prune -o -type f \( "$@" \) -printf '%P\0'; }

clang_format() {
  sources -name '*.c' -o -name '*.cc' -o -name '*.h' | xargs -0r clang-format-22 "$@"
}

# Bazel 7 has these rules built in. buildifier would load them from files that Debian lacks.
NATIVE_RULES=(cc-{binary,common,import,info,library,proto,shared-library,test} proto sh-{binary,test})

run_buildifier() {
  local warnings
  printf -v warnings -- '-native-%s,' "${NATIVE_RULES[@]}"
  sources -name BUILD -o -name WORKSPACE -o -name '*.bzl' |
    xargs -0r "$BUILDIFIER" -warnings="${warnings%,}" "$@"
}

lint_clang_format() { clang_format --dry-run --Werror; }

lint_buildifier() { run_buildifier -mode=check -lint=warn; }

lint_ruff() {
  local status=0
  "$VENV/bin/ruff" format --quiet --diff || status=1
  "$VENV/bin/ruff" check --quiet || status=1
  return $status
}

lint_mypy() {
  sources -name '*.py' -not -path './tests/*' |
    xargs -0r "$VENV/bin/mypy" --cache-dir="$CACHE/mypy" --no-error-summary
}

lint_clang_tidy() {
  "$BAZEL" build //... //bazel:lint_scope.so --keep_going --show_result=0 \
    --aspects=//bazel:lint.bzl%clang_tidy --output_groups=clang_tidy
}

# Sets BUILDIFIER, which is empty where it cannot be had: Debian does not package it.
need_linters() {
  need_packages clang-format-22 clang-tidy-22 libclang-22-dev
  BUILDIFIER=$(command -v buildifier || true)
  if [[ -x $CONDA/bin/buildifier || -z $BUILDIFIER ]] && need_conda_program buildifier 8.5.1; then
    BUILDIFIER=$CONDA/bin/buildifier
  fi
}

# Runs every linter, and lists in FAILED_LINTERS those that have findings.
run_linters() {
  local linter
  FAILED_LINTERS=()
  for linter in "${LINTERS[@]}"; do
    if [[ $linter == buildifier && -z $BUILDIFIER ]]; then
      say "Skipping buildifier: put it, or micromamba to install it with, on PATH"
      continue
    fi
    say "Running ${linter/_/-}"
    "lint_$linter" || FAILED_LINTERS+=("${linter/_/-}")
  done
  ((${#FAILED_LINTERS[@]} == 0)) ||
    echo "error: findings from ${FAILED_LINTERS[*]}; ./dev lint --fix repairs formatting" >&2
}

# What these cannot repair, the run that follows reports.
fix_sources() {
  clang_format -i || true
  [[ -z $BUILDIFIER ]] || run_buildifier -lint=fix || true
  "$VENV/bin/ruff" check --quiet --fix-only || true
  "$VENV/bin/ruff" format --quiet || true
}

dev_lint() {
  [[ $# == 0 || $* == --fix ]] || die "unknown arguments '$*'; use ./dev lint [--fix]"
  need_build_tools
  need_linters
  (($# == 0)) || fix_sources
  run_linters
  ((${#FAILED_LINTERS[@]} == 0))
}
