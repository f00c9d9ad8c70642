load("//bazel:lit.bzl", "lit_tests")
load("//bazel:mlir.bzl", "mlir_library", "mlir_test")

mlir_library(
    name = "interpreter",
    testonly = True,
    srcs = ["interpreter.cc"],
    hdrs = ["interpreter.h"],
    deps = [
        "//ir/tir",
        "//tests/ir/symbolic:evaluate",
    ],
)

mlir_test(
    name = "random_schedule_test",
    size = "medium",
    srcs = [
        "random_hazard.cc",
        "random_hazard.h",
        "random_kernel.cc",
        "random_kernel.h",
        "random_schedule_test.cc",
        "random_step.cc",
        "random_step.h",
    ],
    deps = [
        ":interpreter",
        "//driver:evaluator",
        "//driver:registry",
        "//ir/annotations",
        "//ir/gpu",
        "//passes/kernel",
        "//passes/rules",
        "//passes/schedule",
        "//runtime",
    ],
)

lit_tests(
    name = "steps",
    size = "medium",
    data = [
        "kernels.txt",
        "run_steps.py",
        "//tests/gpu/simulator:libcuda.so.1",
    ],
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
        "//tools/run:tir-run",
    ],
)
