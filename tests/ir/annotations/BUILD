load("//bazel:lit.bzl", "lit_tests")
load("//bazel:mlir.bzl", "mlir_test")

lit_tests(
    name = "lit",
    data = ["//tests/plugins:libtest.so"],
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
    ],
)

mlir_test(
    name = "annotations_test",
    size = "small",
    srcs = ["annotations_test.cc"],
    deps = ["//ir/annotations"],
)
