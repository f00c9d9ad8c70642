load("//bazel:lit.bzl", "lit_tests")
load("//bazel:python.bzl", "pytest_test")

lit_tests(
    name = "lit",
    data = ["import_each.py"],
    tools = ["//tools/translate:tir-translate"],
)

pytest_test(
    name = "files_test",
    src = "files_test.py",
    data = ["import_each.py"],
    tools = ["//tools/translate:tir-translate"],
)

[
    pytest_test(
        name = name,
        src = name + ".py",
        data = [
            "import_each.py",
            "single_node.py",
            "//tests/e2e:support",
        ],
        tools = [
            "//tools/compile:tir-compile",
            "//tools/opt:tir-opt",
            "//tools/run:tir-run",
            "//tools/translate:tir-translate",
        ],
    )
    for name in [
        "control_test",
        "dynamic_test",
        "errors_test",
        "narrow_test",
        "operators_test",
    ]
]

pytest_test(
    name = "node_test",
    src = "node_test.py",
    data = [
        "//:docs/onnx-support.md",
        "//scripts:onnx_suite",
    ],
    tools = [
        "//tools/compile:tir-compile",
        "//tools/run:tir-run",
    ],
)

pytest_test(
    name = "node_on_opencl_test",
    size = "large",
    src = "node_test.py",
    data = [
        "//:docs/onnx-support.md",
        "//scripts:onnx_suite",
    ],
    env = {"TIR_TEST_GPU": "opencl"},
    tools = [
        "//tools/compile:tir-compile",
        "//tools/run:tir-run",
    ],
)
