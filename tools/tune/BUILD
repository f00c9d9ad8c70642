load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        "//driver:compile",
        "//driver:registry",
        "//runtime",
        "//tools/common",
        "//tools/common:model_flags",
        "//tuning",
    ],
)

cc_binary(
    name = "tir-tune",
    visibility = ["//visibility:public"],
    deps = [":main"],
)
