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
    outs = {"passes.h.inc": "-gen-pass-decls -name Relax"},
)

mlir_library(
    name = "evaluator",
    hdrs = ["evaluator.h"],
)

mlir_library(
    name = "relax",
    srcs = [],
    hdrs = ["passes.h"],
    deps = [
        ":evaluator",
        ":passes_inc",
        "//ir/annotations",
        "//ir/tir",
    ],
)
