load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "main",
    srcs = [
        "command.cc",
        "command.h",
        "edits.cc",
        "edits.h",
        "main.cc",
        "search.cc",
        "search.h",
    ],
    deps = [
        "//driver:ir_files",
        "//driver:registry",
        "//ir/annotations",
        "//ir/relax",
        "//ir/tir",
        "//tools/common",
    ],
)

cc_binary(
    name = "tir-reduce",
    visibility = ["//visibility:public"],
    deps = [":main"],
)
