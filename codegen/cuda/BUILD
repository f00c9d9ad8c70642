load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "cuda",
    deps = [
        "//codegen",
        "//codegen/gpu",
        "//codegen/llvm",
        "//ir/gpu",
        "//lowering/upstream:manifest",
        "//runtime:abi",
        "//runtime:cuda_architectures",
    ],
)
