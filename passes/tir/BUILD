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
    outs = {"passes.h.inc": "-gen-pass-decls -name Kernel"},
)

mlir_library(
    name = "tir",
    srcs = [
        "check_accesses.cc",
        "check_bounds.cc",
        "check_races.cc",
        "free_arguments.cc",
        "inline_blocks.cc",
    ],
    hdrs = [
        "checks.h",
        "free_arguments.h",
        "inline_blocks.h",
        "passes.h",
    ],
    deps = [
        ":passes_inc",
        "//ir/annotations",
        "//ir/gpu",
        "//ir/tir",
        "//passes/analysis",
        "//passes/schedule",
        "//support:remarks",
        "//support:statistics",
    ],
)
