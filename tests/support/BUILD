load("//bazel:lit.bzl", "lit_tests")
load("//bazel:mlir.bzl", "mlir_test")

lit_tests(
    name = "lit",
    data = ["//tests/plugins:libtest.so"],
)

mlir_test(
    name = "input_test",
    size = "small",
    srcs = ["input_test.cc"],
    deps = ["//support:input"],
)
