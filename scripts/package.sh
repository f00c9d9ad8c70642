# shellcheck shell=bash
# Builds a .deb, a tarball and a wheel from the files of an installation.

source scripts/setup.sh

# build_deb TREE VERSION FILE. TREE holds the installation in usr.
build_deb() {
  local tree=$1 libraries
  mkdir "$tree/DEBIAN"
  # It does not know where LLVM's libraries come from.
  libraries=$(cd "$tree/.." && mkdir debian && touch debian/control &&
    dpkg-shlibdeps --warnings=0 --ignore-missing-info -O "$tree"/usr/bin/tir-{compile,run,tune})
  install -D --mode=644 LICENSE "$tree/usr/share/doc/tir/copyright"
  cat >"$tree/DEBIAN/control" <<EOF
Package: tir
Version: $2
Architecture: $(dpkg --print-architecture)
Section: devel
Priority: optional
Maintainer: The tir project
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${libraries#*=}, libllvm22, libmlir-22, libclc-22, python3 (>= 3.11), python3 (<< 3.12), python3-numpy
Recommends: clang-22, libmlir-22-dev, llvm-22-dev, llvm-22-tools
Suggests: libopenblas0, ocl-icd-libopencl1
Description: compiler toolkit for machine learning
 Compiles ONNX models, graphs and kernels into libraries for CPUs, CUDA and OpenCL.
 The package has the tools, the runtime, the Python package and the headers for plugins.
EOF
  chmod -R u=rwX,go=rX "$tree"
  dpkg-deb --root-owner-group -Zzstd --build "$tree" "$3" >&2
}

# build_wheel WORK FOLDER. The wheel gets copies of LLVM's libraries, so it needs nothing of Debian's.
build_wheel() {
  "$VENV/bin/python" -m pip wheel --quiet --no-deps --wheel-dir "$1" "$ROOT"
  PATH=$CONDA/bin:$PATH "$VENV/bin/auditwheel" repair --zip-compression-level 1 --wheel-dir "$2" \
    "$1"/tir-*.whl 2>"$1/log" || { cat "$1/log" >&2 && false; }
}

dev_package() {
  [[ $# == 0 || ($# == 1 && $1 == [^-]*) ]] || die "use ./dev package [FOLDER]"
  local folder=$ROOT/dist version name
  (($# == 0)) || folder=$(caller_path "$1")
  mkdir -p "$folder" && [[ -w $folder ]] || die "cannot write to $folder; choose another folder"
  need_build_tools
  need_packages dpkg-dev
  need_conda_program patchelf 0.17.2 || have patchelf || die "a wheel needs patchelf 0.14.5 or later"

  WORK=$(mktemp -d)
  trap 'rm -rf "$WORK"' EXIT
  ./dev install "$WORK/tree/usr" >/dev/null
  version=$("$WORK/tree/usr/bin/tir-run" --version | cut -d' ' -f2)
  name=tir-$version-linux-$(uname -m)
  say "Packing"
  mkdir "$WORK/done"
  tar --create --gzip --owner=0 --group=0 --directory="$WORK/tree" --transform="s,^usr,$name," \
    --file="$WORK/done/$name.tar.gz" usr
  build_deb "$WORK/tree" "$version" "$WORK/done"
  build_wheel "$WORK" "$WORK/done"
  for name in "$WORK"/done/*; do
    mv "$name" "$folder"
    echo "$folder/${name##*/}"
  done
}
