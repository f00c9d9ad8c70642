load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = [
    "//driver:__subpackages__",
    "//passes:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["passes.td"])

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Graph"},
)

mlir_library(
    name = "graph",
    srcs = [
        "call_graph.cc",
        "call_graph.h",
        "check.cc",
        "dataflow.cc",
        "edit.cc",
        "flatten_tuples.cc",
        "inline.cc",
        "known_elements.cc",
        "known_elements.h",
        "lower_signatures.cc",
        "refine.cc",
        "refine_types.cc",
        "remove_unused.cc",
    ],
    hdrs = [
        "edit.h",
        "passes.h",
        "refine.h",
    ],
    deps = [
        ":passes_inc",
        "//ir/annotations",
        "//ir/relax",
        "//ir/tir",
        "//support:statistics",
    ],
)
