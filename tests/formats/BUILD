load("//bazel:lit.bzl", "lit_tests")
load("//bazel:mlir.bzl", "mlir_test")

lit_tests(
    name = "lit",
    data = glob(["version_1/*"]),
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
        "//tools/run:tir-run",
    ],
)

mlir_test(
    name = "weight_store_test",
    size = "small",
    srcs = ["weight_store_test.cc"],
    deps = ["//ir/tir"],
)
