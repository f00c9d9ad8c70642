load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "target",
    srcs = ["description.cc"],
    hdrs = ["description.h"],
    visibility = ["//visibility:public"],
)
