load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "common",
    data = ["//tests/plugins:libwrong.so"],
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
    ],
)
