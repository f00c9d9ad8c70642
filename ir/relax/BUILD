load("//bazel:mlir.bzl", "mlir_library", "tablegen")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "base_td",
    srcs = [
        "base.td",
        "//ir/tir:base.td",
    ],
)

tablegen(
    name = "types_inc",
    src = "base.td",
    outs = {
        "dialect.cc.inc": "-gen-dialect-defs -dialect=relax",
        "dialect.h.inc": "-gen-dialect-decls -dialect=relax",
        "types.cc.inc": "-gen-typedef-defs -typedefs-dialect=relax",
        "types.h.inc": "-gen-typedef-decls -typedefs-dialect=relax",
    },
    includes = ["//ir/tir:base.td"],
    visibility = ["//visibility:private"],
)

tablegen(
    name = "ops_inc",
    src = "ops.td",
    outs = {
        "ops.cc.inc": "-gen-op-defs",
        "ops.h.inc": "-gen-op-decls",
    },
    includes = [
        "elementwise.td",
        "matmul.td",
        "movement.td",
        "normalization.td",
        "reduction.td",
        "structure.td",
        "window.td",
        ":base_td",
    ],
    visibility = ["//visibility:private"],
)

mlir_library(
    name = "relax",
    srcs = [
        "elementwise.cc",
        "function.cc",
        "matmul.cc",
        "movement.cc",
        "normalization.cc",
        "ops.cc",
        "reduction.cc",
        "shape_rule.cc",
        "structure.cc",
        "types.cc",
        "window.cc",
    ],
    hdrs = [
        "ops.h",
        "shape_rule.h",
        "syntax.h",
        "types.h",
    ],
    deps = [
        ":ops_inc",
        ":types_inc",
        "//ir/annotations",
        "//ir/symbolic",
        "//ir/tir",
    ],
)
