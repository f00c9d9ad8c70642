load("//bazel:mlir.bzl", "mlir_library")

package(default_visibility = ["//visibility:public"])

mlir_library(
    name = "ir_files",
    srcs = ["ir_files.cc"],
    hdrs = ["ir_files.h"],
    deps = [
        "//ir/tir",
        "//support:input",
    ],
)

mlir_library(
    name = "plugins",
    srcs = ["plugins.cc"],
    hdrs = ["plugins.h"],
    # Plugins find the project's symbols in the program that loads them.
    linkopts = ["-rdynamic"],
    deps = [
        "//ir/annotations",
        "//runtime:abi",
    ],
)

mlir_library(
    name = "registry",
    srcs = ["registry.cc"],
    hdrs = ["registry.h"],
    deps = [
        ":plugins",
        "//ir/relax",
        "//passes/annotate",
        "//passes/memory",
        "//passes/relax",
    ],
)
