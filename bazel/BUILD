load(":mlir.bzl", "precompiled_header")

precompiled_header(
    name = "precompiled",
    src = "precompiled.h",
    visibility = ["//visibility:public"],
)

exports_files([
    "run_pytest.py",
    "run_python.sh",
])
