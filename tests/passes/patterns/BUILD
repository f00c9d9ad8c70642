load("//bazel:mlir.bzl", "mlir_test")

mlir_test(
    name = "patterns_test",
    size = "small",
    srcs = ["patterns_test.cc"],
    deps = [
        "//ir/relax",
        "//passes/patterns",
        "//support:rewrite",
    ],
)
