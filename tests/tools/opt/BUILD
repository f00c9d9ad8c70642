load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "opt",
    data = [
        "//tests/plugins:libclashing.so",
        "//tests/plugins:libold.so",
        "//tests/plugins:libtest.so",
    ],
    tools = [
        "//tools/opt:tir-opt",
        "//tools/translate:tir-translate",
    ],
)
