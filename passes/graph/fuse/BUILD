load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "fuse",
    passes = "Fuse",
    deps = [
        "//ir/annotations",
        "//ir/relax",
        "//ir/target",
        "//ir/tir",
        "//lowering/operators",
        "//passes/graph",
        "//passes/patterns",
        "//support:output",
        "//support:remarks",
        "//support:rewrite",
        "//support:statistics",
    ],
)
