# shellcheck shell=bash
# Adds a pass and its test to the tree.

source scripts/setup.sh

dev_new_pass() {
  need_packages python3
  /usr/bin/python3 -B -m scripts.new_pass "$@"
}
