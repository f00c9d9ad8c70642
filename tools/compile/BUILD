load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        "//driver:compile",
        "//driver:registry",
        "//tools/common",
    ],
)

cc_binary(
    name = "tir-compile",
    visibility = ["//visibility:public"],
    deps = [":main"],
)
