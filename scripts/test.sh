# shellcheck shell=bash
# Runs Bazel's tests, and ends with a count of the test targets that passed and failed.

source scripts/setup.sh

# run_tests TARGET... sets PASSED and FAILED from Bazel's record of the run, a JSON event a line.
run_tests() {
  local events total status=0
  events=$(mktemp)
  "$BAZEL" test --keep_going --test_summary=terse --build_event_json_file="$events" "$@" ||
    status=$?
  total=$(grep -c '^{"id":{"testSummary"' "$events" || true)
  PASSED=$(grep -c '^{"id":{"testSummary".*"overallStatus":"PASSED"' "$events" || true)
  FAILED=$((total - PASSED))
  rm "$events"
  # A target that no test needs may be the one that is broken.
  ((status == 0 || FAILED > 0)) || FAILED=1
}

test_file() {
  local file tests
  file=$(caller_path "$1")
  [[ -f $file ]] || die "no such file: $1"
  file=$(realpath --relative-to="$ROOT" "$file")
  need_build_tools
  # A GoogleTest source on MLIR reaches its test through a library, hence the depth.
  tests=$("$BAZEL" query --noshow_progress "kind(_test, rdeps(siblings('$file'), '$file', 2))") &&
    [[ -n $tests ]] || die "no test runs $1; declare one in the BUILD file of its folder"
  # shellcheck disable=SC2086
  run_tests $tests
}

test_all() {
  need_build_tools
  run_tests //...
}

test_with_models() {
  local trained
  need_build_tools
  # shellcheck disable=SC2119
  need_resnet18
  trained=$("$BAZEL" query --noshow_progress 'attr(tags, models, tests(//...))')
  # shellcheck disable=SC2086
  run_tests //... $trained
}

report_tests() {
  echo "$PASSED passed, $FAILED failed"
  ((FAILED == 0))
}

dev_test() {
  case $#:${1:-} in
    0:) test_all ;;
    1:--models) test_with_models ;;
    1:[^-]*) test_file "$1" ;;
    *) die "unknown arguments '$*'; use ./dev test [--models | FILE]" ;;
  esac
  report_tests
}
