load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "model",
    srcs = [
        "model.cc",
        "order.cc",
        "tensor_reader.cc",
    ],
    hdrs = [
        "model.h",
        "order.h",
        "tensor_reader.h",
    ],
    deps = ["//third_party/onnx"],
)

mlir_library(
    name = "onnx",
    srcs = [
        "graph_builder.cc",
        "graph_builder.h",
        "graph_importer.cc",
        "graph_importer.h",
        "import.cc",
        "known_values.cc",
        "known_values.h",
        "node_reader.cc",
        "node_reader.h",
        "operators/constant.cc",
        "operators/elementwise.cc",
        "operators/indexing.cc",
        "operators/matmul.cc",
        "operators/normalization.cc",
        "operators/operators.cc",
        "operators/operators.h",
        "operators/reduction.cc",
        "operators/reshaping.cc",
        "operators/window.cc",
    ],
    hdrs = ["import.h"],
    visibility = [
        "//driver:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":model",
        "//ir/relax",
        "//ir/symbolic",
        "//ir/tir",
    ],
)
