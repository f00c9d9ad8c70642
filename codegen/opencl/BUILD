load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "opencl",
    deps = [
        "//codegen",
        "//codegen/gpu",
        "//codegen/llvm",
        "//ir/tir",
        "//lowering/upstream",
        "//lowering/upstream:manifest",
        "//passes/kernel/memory",
        "//runtime:abi",
    ],
)
