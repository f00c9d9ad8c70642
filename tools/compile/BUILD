load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        "//driver:compile",
        "//driver:registry",
        "//tools/common",
        "//tools/common:model_flags",
        "//tools/common:pass_runner",
    ],
)

cc_binary(
    name = "tir-compile",
    visibility = ["//visibility:public"],
    deps = [":main"],
)
