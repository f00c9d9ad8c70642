load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "symbolic",
    srcs = [
        "analyzer.cc",
        "expr.cc",
        "expr_text.cc",
        "normal_form.cc",
        "prover.cc",
        "sample.cc",
        "sample.h",
        "simplifier.cc",
    ],
    hdrs = [
        "analyzer.h",
        "expr.h",
        "expr_storage.h",
        "expr_text.h",
    ],
    visibility = ["//visibility:public"],
)
