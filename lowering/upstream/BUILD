load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "manifest",
    srcs = ["manifest.cc"],
    hdrs = ["manifest.h"],
    deps = ["//ir/tir"],
)

mlir_library(
    name = "places",
    srcs = ["places.cc"],
    hdrs = ["places.h"],
)

mlir_library(
    name = "upstream",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "manifest.cc",
            "places.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "manifest.h",
            "places.h",
        ],
    ),
    passes = "Upstream",
    deps = [
        ":manifest",
        ":places",
        "//ir/annotations",
        "//ir/gpu",
        "//ir/symbolic",
        "//ir/target",
        "//ir/tir",
        "//runtime:abi",
    ],
)
