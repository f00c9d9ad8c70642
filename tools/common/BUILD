load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "common",
    srcs = [
        "crash.cc",
        "diagnostics.cc",
        "output.cc",
        "pass_runner.cc",
        "tool.cc",
    ],
    hdrs = [
        "crash.h",
        "diagnostics.h",
        "output.h",
        "pass_runner.h",
        "tool.h",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//driver:ir_files",
        "//driver:plugins",
        "//runtime:abi",
        "//support:interpose",
        "//support:remarks",
        "//support:statistics",
    ],
)
