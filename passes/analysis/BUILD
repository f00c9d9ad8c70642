load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "analysis",
    srcs = [
        "dependence.cc",
        "footprint.cc",
    ],
    hdrs = [
        "dependence.h",
        "footprint.h",
    ],
    visibility = [
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//ir/tir"],
)
