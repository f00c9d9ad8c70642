load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "lit",
    tools = [
        "//tools/opt:tir-opt",
        "//tools/translate:tir-translate",
    ],
)
