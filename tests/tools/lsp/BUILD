load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "lsp",
    data = ["//tests/plugins:libtest.so"],
    tools = [
        "//tools/lsp:tir-lsp-server",
        "//tools/opt:tir-opt",
    ],
)
