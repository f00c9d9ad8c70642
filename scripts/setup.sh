# shellcheck shell=bash
# Installs whatever the project needs and this machine lacks, and says so.

BUILD_PACKAGES=(
  bazel-rules-cc bazel-skylib ca-certificates clang-22 libabsl-dev libclang-rt-22-dev libclc-22
  libdlpack-dev libgmock-dev libgtest-dev liblld-22-dev libmlir-22-dev libprotobuf-dev libxgboost-dev
  libzstd-dev lld-22 llvm-22-dev llvm-22-tools mlir-22-tools nlohmann-json3-dev opencl-c-headers
  protobuf-compiler python3-dev python3-venv zlib1g-dev
)
ARM_PACKAGES=(libc6-dev-arm64-cross libgcc-12-dev-arm64-cross libstdc++-12-dev-arm64-cross)
TEST_PACKAGES=(
  cmake gcc libopenblas0-pthread make ocl-icd-libopencl1 oclgrind pkgconf pocl-opencl-icd qemu-user
  "${ARM_PACKAGES[@]}"
)

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    echo "error: there is no sudo here; run this as root, then try again: $*" >&2
    return 1
  fi
}

# need_packages NAME...
need_packages() {
  have apt-get || die "./dev installs Debian 12 packages, but this system has no apt-get"
  local name missing=()
  for name; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$name" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  say "Installing Debian packages: ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive \
    sh -c "apt-get update -q && apt-get install -qy --no-install-recommends ${missing[*]}" ||
    die "cannot install ${missing[*]}; LLVM 22 comes from Debian 12's bookworm-security suite"
}

# need_venv FOLDER REQUIREMENTS
need_venv() {
  local venv=$1 requirements=third_party/python/$2 missing
  if [[ ! -x $venv/bin/pip ]]; then
    say "Creating the Python environment $venv"
    /usr/bin/python3 -m venv "$venv"
  fi
  missing=$(grep '==' "$requirements" | grep -ivxFf <("$venv/bin/python" -m pip freeze) || true)
  [[ -n $missing ]] || return 0
  say "Installing into $venv: ${missing//$'\n'/ }"
  "$venv/bin/python" -m pip install --quiet --requirement "$requirements"
}

# need_conda_program NAME VERSION [PACKAGE]. Returns 1 where there is no conda client to install it.
need_conda_program() {
  [[ ! -x $CONDA/bin/$1 ]] || return 0
  local client action=create
  [[ ! -d $CONDA/conda-meta ]] || action=install
  for client in micromamba mamba conda; do
    have $client || continue
    say "Installing $1 $2 from conda-forge into $CONDA"
    $client $action --yes --quiet --prefix "$CONDA" --override-channels --channel conda-forge \
      "${3:-$1}=$2" || die "$client could not install $1 $2"
    return
  done
  return 1
}

# Sets BAZEL, by which scripts must call it: plain `bazel` may be missing or of another version.
need_bazel() {
  BAZEL=bazel
  [[ $(bazel --version 2>/dev/null) != "bazel 7."* ]] || return 0
  BAZEL=$ROOT/scripts/bazel
  need_conda_program bazel 7.7.1 || die "tir builds with Bazel 7, which is not on PATH. Either
  - install Bazel 7.7.1 (https://bazel.build/install), or
  - install micromamba (https://mamba.readthedocs.io), mamba or conda, and ./dev gets Bazel itself."
}

need_build_tools() {
  need_bazel
  need_packages "${BUILD_PACKAGES[@]}"
  need_venv "$VENV" requirements.txt
}

need_test_tools() {
  need_build_tools
  need_packages "${TEST_PACKAGES[@]}"
  # Debian's package would start a server on this machine.
  need_conda_program sshd 10.5p1 openssh || say "Without a conda client, the test over ssh is skipped"
}

# need_models [NAME...] exports models; see benchmarks/export.py.
need_models() {
  need_venv "$VENV_MODELS" requirements_models.txt
  "$VENV_MODELS/bin/python" -m benchmarks.export "$@"
}

dev_setup() {
  (($# == 0)) || die "./dev setup takes no arguments"
  need_test_tools
  if ! have bazel; then
    say "Installing /usr/local/bin/bazel, which starts $CONDA/bin/bazel"
    ! as_root install -D "$BAZEL" /usr/local/bin/bazel || BAZEL=bazel
  fi
  say "Ready to build with $BAZEL"
}
