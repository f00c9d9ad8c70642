load("//bazel:mlir.bzl", "mlir_test")
load("//bazel:python.bzl", "pytest_test")

package(default_testonly = True)

cc_binary(
    name = "libfaults.so",
    srcs = ["faults.c"],
    copts = [
        "-U_FORTIFY_SOURCE",
        "-fno-sanitize=all",
    ],
    linkshared = True,
)

mlir_test(
    name = "json_test",
    size = "small",
    srcs = [
        "json_test.cc",
        "//tools/run:json.cc",
        "//tools/run:json.h",
    ],
    deps = [
        "//passes/rules",
        "//runtime",
    ],
)

[
    pytest_test(
        name = name,
        src = name + ".py",
        data = [
            "conftest.py",
            "folder.py",
            ":libfaults.so",
            "//:distribution",
            "//tests/plugins:libtest.so",
        ],
    )
    for name in [
        "cache_test",
        "dumps_test",
        "faults_test",
        "inputs_test",
        "outputs_test",
    ]
]
