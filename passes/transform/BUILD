load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//driver:__subpackages__",
    "//passes:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

exports_files([
    "ops.td",
    "passes.td",
])

tablegen(
    name = "ops_inc",
    src = "ops.td",
    outs = {
        "ops.cc.inc": "-gen-op-defs",
        "ops.h.inc": "-gen-op-decls",
    },
    includes = ["//ir/tir:base.td"],
)

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Schedule"},
)

mlir_library(
    name = "transform",
    srcs = [
        "apply_schedule.cc",
        "extract_schedule.cc",
        "ops.cc",
        "step_runner.cc",
        "step_runner.h",
        "steps.cc",
    ],
    hdrs = [
        "ops.h",
        "passes.h",
    ],
    deps = [
        ":ops_inc",
        ":passes_inc",
        "//ir/annotations",
        "//ir/tir",
        "//passes/rules",
        "//passes/schedule",
        "//passes/tir",
        "//support:input",
    ],
)
