load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "annotations",
    srcs = [
        "annotation.cc",
        "site.cc",
        "survival.cc",
        "value_types.cc",
        "verify.cc",
        "wording.cc",
    ],
    hdrs = [
        "annotation.h",
        "keys.h",
        "site.h",
        "survival.h",
        "value_types.h",
        "verify.h",
        "wording.h",
    ],
    visibility = ["//visibility:public"],
)
