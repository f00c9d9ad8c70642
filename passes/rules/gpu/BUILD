load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "gpu",
    passes = "Gpu",
    deps = [
        "//ir/annotations",
        "//ir/gpu",
        "//ir/target",
        "//ir/tir",
        "//passes/kernel",
        "//passes/rules",
        "//passes/rules/match",
        "//passes/schedule",
        "//support:remarks",
    ],
)
