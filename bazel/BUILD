load(":mlir.bzl", "precompiled_header")

precompiled_header(
    name = "precompiled",
    src = "precompiled.h",
    visibility = ["//visibility:public"],
)
