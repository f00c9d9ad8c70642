load("//bazel:mlir.bzl", "mlir_library")

package(default_visibility = ["//visibility:public"])

mlir_library(
    name = "input",
    srcs = ["input.cc"],
    hdrs = ["input.h"],
)

mlir_library(
    name = "interpose",
    srcs = ["interpose.cc"],
    hdrs = ["interpose.h"],
    visibility = ["//tools:__subpackages__"],
    deps = [":rewrite"],
)

mlir_library(
    name = "remarks",
    srcs = ["remarks.cc"],
    hdrs = ["remarks.h"],
)

mlir_library(
    name = "rewrite",
    srcs = ["rewrite.cc"],
    hdrs = ["rewrite.h"],
    deps = [":statistics"],
)

mlir_library(
    name = "statistics",
    srcs = ["statistics.cc"],
    hdrs = ["statistics.h"],
)
