load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//driver:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["passes.td"])

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Memory"},
)

mlir_library(
    name = "memory",
    srcs = [
        "arena.cc",
        "arena.h",
        "batched_kernel.cc",
        "batched_kernel.h",
        "concatenate_in_place.cc",
        "liveness.cc",
        "liveness.h",
        "packing.cc",
        "packing.h",
        "plan_memory.cc",
        "repacking.cc",
        "repacking.h",
        "reuse_in_place.cc",
        "slice_batches.cc",
        "variants.cc",
        "variants.h",
    ],
    hdrs = ["passes.h"],
    deps = [
        ":passes_inc",
        "//ir/gpu",
        "//ir/symbolic",
        "//ir/target",
        "//ir/tir",
        "//passes/analysis",
        "//support:statistics",
    ],
)
