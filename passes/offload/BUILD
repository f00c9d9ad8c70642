load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = ["//visibility:public"])

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Offload"},
)

mlir_library(
    name = "offload",
    srcs = [
        "offload_blas.cc",
        "partition.cc",
    ],
    hdrs = [
        "partition.h",
        "passes.h",
    ],
    deps = [
        ":passes_inc",
        "//ir/annotations",
        "//ir/relax",
        "//ir/target",
        "//passes/patterns",
        "//passes/relax",
        "//support:remarks",
        "//support:statistics",
    ],
)
