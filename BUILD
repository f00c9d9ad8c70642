load("//bazel:install.bzl", "install_tree")

exports_files([
    ".clang-tidy",
    "LICENSE",
    "pyproject.toml",
] + glob([
    "*.md",
    "docs/**/*.md",
]))

# What `./dev install` copies. Each target's files go to the folder beside it.
install_tree(
    name = "distribution",
    files = {
        "LICENSE": "share/doc/tir",
        "//tools/compile:tir-compile": "bin",
        "//tools/opt:tir-opt": "bin",
        "//tools/run:tir-run": "bin",
        "//tools/translate:tir-translate": "bin",
    },
)
