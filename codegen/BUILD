load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//ir/annotations",
        "//ir/target",
    ],
)
