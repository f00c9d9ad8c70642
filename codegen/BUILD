load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = [
        "device_code.h",
        "target.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//ir/annotations",
        "//ir/target",
    ],
)

mlir_library(
    name = "device",
    srcs = ["device.cc"],
    hdrs = ["device.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":target",
        "//codegen/gpu",
        "//ir/relax",
        "//passes/patterns",
    ],
)
