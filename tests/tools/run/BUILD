load("//bazel:python.bzl", "pytest_test")

[
    pytest_test(
        name = name,
        size = "small",
        src = name + ".py",
        data = [
            "conftest.py",
            "//tests/runtime:artifacts",
        ],
        tools = ["//tools/run:tir-run"],
    )
    for name in [
        "commands_test",
        "files_test",
    ]
]
