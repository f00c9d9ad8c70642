load("//bazel:lit.bzl", "lit_tests")
load("//bazel:python.bzl", "pytest_test")

lit_tests(
    name = "lit",
    srcs = glob(["*.mlir"]),
)

lit_tests(
    name = "values",
    srcs = ["batch_norm_values.test"],
    tools = [
        "//tools/compile:tir-compile",
        "//tools/opt:tir-opt",
        "//tools/run:tir-run",
    ],
)

[
    pytest_test(
        name = family + "_test",
        src = family + "_test.py",
        data = [
            "conftest.py",
            "program.py",
        ],
        tools = [
            "//tools/compile:tir-compile",
            "//tools/opt:tir-opt",
            "//tools/run:tir-run",
        ],
    )
    for family in [
        "elementwise",
        "movement",
        "product",
        "reduction",
    ]
]
