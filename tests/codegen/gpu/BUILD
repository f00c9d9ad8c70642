load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    name = "gpu",
    data = [
        "scheduled_0.1.0.mlirbc",
        "//tests/gpu/simulator:libcuda.so.1",
    ],
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
        "//tools/run:tir-run",
    ],
)
