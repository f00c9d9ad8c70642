# shellcheck shell=bash
# Runs one libFuzzer target under the sanitizers. Its corpus and what it finds stay in the cache.

source scripts/setup.sh

dev_fuzz() {
  local name=${1:-} seconds=${2:-600} names folder
  names=$(basename -s .cc tests/fuzz/*.cc | xargs)
  [[ $# -le 2 && -n $name && " $names " == *" $name "* && $seconds =~ ^[1-9][0-9]*$ ]] ||
    die "use ./dev fuzz NAME [SECONDS], where NAME is one of: $names"
  need_build_tools
  folder=$CACHE/fuzz/$name
  "$VENV/bin/python" -B tests/fuzz/seeds.py "$name" "$folder/corpus"
  "$BAZEL" build --config=fuzz --show_result=0 "//tests/fuzz:$name"
  install "bazel-bin/tests/fuzz/$name" "$folder/fuzzer"
  # LLVM's containers are not instrumented inside libLLVM, and a refused size is no fault.
  ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1:detect_leaks=0 "$folder/fuzzer" \
    -max_total_time="$seconds" -max_len=8192 -timeout=25 -rss_limit_mb=6000 \
    -malloc_limit_mb=1000000000 -artifact_prefix="$folder/" "$folder/corpus"
}
