load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "patterns",
    srcs = [
        "matcher.cc",
        "node.h",
        "parser.cc",
        "pattern.cc",
        "subgraph.cc",
    ],
    hdrs = [
        "parser.h",
        "pattern.h",
        "subgraph.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//ir/annotations",
        "//ir/relax",
        "//ir/tir",
    ],
)
