load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        "//driver:ir_files",
        "//frontend/onnx",
        "//tools/common",
    ],
)

cc_binary(
    name = "tir-translate",
    visibility = ["//visibility:public"],
    deps = [":main"],
)
