load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "reduce",
    size = "medium",
    data = ["//tests/plugins:libwrong.so"],
    tools = [
        "//tools/opt:tir-opt",
        "//tools/reduce:tir-reduce",
    ],
)
