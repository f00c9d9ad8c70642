load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "compile",
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
        "//tools/run:tir-run",
    ],
)
