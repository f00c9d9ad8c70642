load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//driver:__subpackages__",
    "//passes:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//tuning:__pkg__",
])

exports_files(["passes.td"])

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Rules"},
)

mlir_library(
    name = "rules",
    srcs = [
        "accumulator.cc",
        "apply_rules.cc",
        "bands.cc",
        "contraction.cc",
        "contraction_rule.cc",
        "elementwise.cc",
        "extents.cc",
        "placement.cc",
        "reduction.cc",
        "rows.cc",
        "tiling.cc",
        "transforms.cc",
    ],
    hdrs = [
        "bands.h",
        "contraction.h",
        "cpu_rules.h",
        "extents.h",
        "passes.h",
        "placement.h",
        "rule.h",
    ],
    deps = [
        ":passes_inc",
        "//ir/annotations",
        "//ir/gpu",
        "//ir/target",
        "//ir/tir",
        "//passes/schedule",
        "//passes/tir",
        "//support:remarks",
        "//support:statistics",
    ],
)
