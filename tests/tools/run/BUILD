load("//bazel:python.bzl", "pytest_test")

cc_test(
    name = "npy_test",
    size = "small",
    srcs = ["npy_test.cc"],
    copts = ["-O0"],
    deps = [
        "//tests/runtime:expect",
        "//tools/run:npy",
    ],
)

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
