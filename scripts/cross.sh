# shellcheck shell=bash
# Builds the runtime and tir-run for another machine.

source scripts/setup.sh

cross_usage() {
  cat <<'EOF'
Usage: ./dev cross PREFIX [--cxx=COMPILER] [FLAG...]

Builds the runtime and tir-run, and installs them under PREFIX. The flags go to the C++20 compiler.
With neither, it builds for aarch64-linux-gnu with Clang 22 and Debian's cross libraries.

  ./dev cross arm
  ./dev cross board --target=aarch64-linux-gnu --sysroot=/opt/board
  ./dev cross phone --cxx=$NDK/toolchains/llvm/prebuilt/linux-x86_64/bin/aarch64-linux-android26-clang++
EOF
}

dev_cross() {
  if [[ $* == --help || $* == -h ]]; then
    cross_usage
    return
  fi
  [[ $# -gt 0 && $1 == [^-]* ]] || die "give the folder to install into; see ./dev cross --help"
  local prefix word compiler=(clang++-22 -fuse-ld=lld) flags=()
  prefix=$(caller_path "$1")
  need_packages libdlpack-dev llvm-22 nlohmann-json3-dev
  if (($# == 1)); then
    need_packages "${ARM_PACKAGES[@]}"
    flags=(--target=aarch64-linux-gnu)
  fi
  for word in "${@:2}"; do
    case $word in
      --cxx=*/*) compiler=("$(caller_path "${word#*=}")") ;;
      --cxx=*) compiler=("${word#*=}") ;;
      --sysroot=*) flags+=("--sysroot=$(caller_path "${word#*=}")") ;;
      *) flags+=("$word") ;;
    esac
  done
  [[ $compiler != clang++-22 ]] || need_packages clang-22 lld-22
  have "$compiler" || die "there is no compiler '$compiler'"
  say "Building the runtime with ${compiler[*]} ${flags[*]}"
  scripts/build_runtime.sh "$prefix" "${compiler[@]}" "${flags[@]}" || die "the build failed"
  say "Installed $prefix/bin/tir-run, $prefix/lib/libtir_runtime.a and $prefix/include"
}
