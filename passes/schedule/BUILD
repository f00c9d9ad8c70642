load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "schedule",
    srcs = [
        "cache.cc",
        "compute_at.cc",
        "edit.cc",
        "edit.h",
        "factor_reduction.cc",
        "inline.cc",
        "loops.cc",
        "schedule.cc",
        "tile.cc",
    ],
    hdrs = ["schedule.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//ir/annotations",
        "//ir/tir",
        "//passes/analysis",
    ],
)
