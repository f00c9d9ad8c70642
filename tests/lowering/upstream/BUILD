load("//bazel:lit.bzl", "lit_tests")
load("//bazel:python.bzl", "pytest_test")

lit_tests(name = "lit")

[
    pytest_test(
        name = name,
        src = name + ".py",
        data = [
            "kernels.py",
            "//tests/e2e:support",
        ],
        tools = [
            "//tools/compile:tir-compile",
            "//tools/opt:tir-opt",
            "//tools/run:tir-run",
        ],
    )
    for name in [
        "kernels_test",
        "schedules_test",
    ]
]
