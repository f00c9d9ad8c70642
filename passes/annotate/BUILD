load("//bazel:mlir.bzl", "mlir_library", "tablegen")

tablegen(
    name = "passes_inc",
    src = "passes.td",
    outs = {"passes.h.inc": "-gen-pass-decls -name Annotate"},
)

mlir_library(
    name = "annotate",
    srcs = [
        "annotate.cc",
        "warn_unused_annotations.cc",
    ],
    hdrs = ["passes.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":passes_inc",
        "//ir/annotations",
        "//support:input",
        "//support:statistics",
    ],
)
