load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "schedule",
    srcs = [
        "annotate.cc",
        "bind.cc",
        "cache.cc",
        "compute_at.cc",
        "edit.cc",
        "edit.h",
        "factor_reduction.cc",
        "hints.cc",
        "inline.cc",
        "intrinsic_match.cc",
        "intrinsic_match.h",
        "knobs.cc",
        "loops.cc",
        "pad_in_place.cc",
        "schedule.cc",
        "tensorize.cc",
        "tile.cc",
    ],
    hdrs = [
        "knobs.h",
        "schedule.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//ir/annotations",
        "//ir/gpu",
        "//ir/tir",
        "//passes/analysis",
    ],
)
