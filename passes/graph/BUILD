load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "graph",
    deps = [
        "//ir/annotations",
        "//ir/relax",
        "//ir/tir",
        "//lowering/upstream:places",
        "//support:remarks",
        "//support:statistics",
    ],
)
