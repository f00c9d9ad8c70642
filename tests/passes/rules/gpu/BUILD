load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "lit",
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
    ],
)
