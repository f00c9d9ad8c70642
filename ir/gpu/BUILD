load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "gpu",
    srcs = [
        "fragments.cc",
        "launch.cc",
    ],
    hdrs = [
        "fragments.h",
        "launch.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//ir/annotations",
        "//ir/target",
        "//ir/tir",
    ],
)
