load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "opencl",
    srcs = [
        "expressions.cc",
        "expressions.h",
        "opencl_target.cc",
        "source.cc",
        "source.h",
    ],
    hdrs = ["opencl_target.h"],
    visibility = [
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//codegen:target",
        "//codegen/cpu",
        "//codegen/gpu",
        "//lowering/upstream",
        "//lowering/upstream:manifest",
        "//runtime:abi",
    ],
)
