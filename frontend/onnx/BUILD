load("//bazel:mlir.bzl", "mlir_library")

genrule(
    name = "schemas",
    srcs = ["dump_schemas.py"],
    outs = ["schemas.inc"],
    cmd = "$(location @python_env//:python) -B $< $@",
    tools = ["@python_env//:python"],
)

MODEL = glob([
    "model.*",
    "order.*",
    "schemas.*",
    "tensor_reader.*",
    "wire.*",
])

mlir_library(
    name = "model",
    srcs = [file for file in MODEL if file.endswith(".cc")] + ["schemas.inc"],
    hdrs = [file for file in MODEL if file.endswith(".h")],
    deps = [
        "//ir/tir",
        "//runtime:output",
        "//support:input",
        "//third_party/onnx",
    ],
)

mlir_library(
    name = "onnx",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = MODEL + ["import.h"],
    ),
    hdrs = ["import.h"],
    deps = [
        ":model",
        "//ir/relax",
        "//ir/symbolic",
        "//ir/tir",
        "//support:input",
    ],
)
