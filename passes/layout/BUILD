load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//driver:__subpackages__",
    "//passes:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["passes.td"])

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Layout"},
)

mlir_library(
    name = "layout",
    srcs = [
        "block_layouts.cc",
        "chain_layers.cc",
        "kernel_calls.cc",
        "pack_weights.cc",
    ],
    hdrs = [
        "kernel_calls.h",
        "passes.h",
    ],
    deps = [
        ":passes_inc",
        "//ir/annotations",
        "//ir/tir",
        "//passes/relax",
        "//passes/rules",
        "//support:statistics",
    ],
)
