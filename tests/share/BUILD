load("//bazel:python.bzl", "pytest_test")

pytest_test(
    name = "installation_test",
    src = "installation_test.py",
    data = [
        "//:distribution",
        "//:docs/plugins.md",
    ],
)
