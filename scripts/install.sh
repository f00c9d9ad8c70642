# shellcheck shell=bash
# Copies the files of //:distribution to a prefix.

source scripts/setup.sh

dev_install() {
  [[ $# == 1 && $1 == [^-]* ]] || die "give the folder to install into: ./dev install PREFIX"
  local prefix file mode
  prefix=$(caller_path "$1")
  mkdir -p "$prefix" && [[ -w $prefix ]] || die "cannot write to $prefix; choose another prefix"
  need_build_tools
  build_tools

  while IFS= read -r file; do
    [[ $file == bin/* ]] && mode=755 || mode=644
    install -D --mode=$mode "$DISTRIBUTION/$file" "$prefix/$file"
    [[ $file != bin/* ]] || echo "$prefix/$file"
  done < <(find "$DISTRIBUTION/" -type f -printf '%P\n' | sort)
  say "For Python, add $prefix/lib/python3/dist-packages to PYTHONPATH"
}
