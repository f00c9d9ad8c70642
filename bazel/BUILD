load(":mlir.bzl", "precompiled_header")

exports_files(["precompiled.h"])

precompiled_header(
    name = "precompiled",
    srcs = ["precompiled.h"],
    visibility = ["//visibility:public"],
)

exports_files([
    "run_pytest.py",
    "run_python.sh",
])
