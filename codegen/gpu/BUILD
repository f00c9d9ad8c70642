load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "gpu",
    deps = [
        "//codegen",
        "//codegen/cpu",
        "//codegen/llvm",
        "//lowering/upstream",
        "//lowering/upstream:manifest",
        "//passes/patterns",
        "//support:output",
    ],
)
