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
        "//python:package": "lib/python3/dist-packages/tir",
        "//share:bazel": "share/tir/bazel",
        "//share:dlpack.h": "include/tir/runtime/dlpack",
        "//share:plugin.cfg": "share/tir",
        "//share:templates": "share/tir/templates",
        "//share:tir.pc": "lib/pkgconfig",
        "//share:tirConfig.cmake": "lib/cmake/tir",
        "//share:tirConfigVersion.cmake": "lib/cmake/tir",
        "//tools/compile:tir-compile": "bin",
        "//tools/lsp:tir-lsp-server": "bin",
        "//tools/opt:tir-opt": "bin",
        "//tools/reduce:tir-reduce": "bin",
        "//tools/run:tir-run": "bin",
        "//tools/translate:tir-translate": "bin",
        "//tools/tune:tir-tune": "bin",
    },
    headers = [
        "//ir/relax:base_td",
        "//share:headers",
    ],
    renamed = {
        "//runtime:archive": "lib/libtir_runtime.a",
        "//share:bazel/root.BUILD": "share/tir/bazel/BUILD",
        "//share:bazel/root.WORKSPACE": "share/tir/bazel/WORKSPACE",
        "//share:lit.cfg": "share/tir/lit.cfg.py",
        "//share:new_pass.py": "bin/tir-new-pass",
    },
    visibility = ["//visibility:public"],
)
