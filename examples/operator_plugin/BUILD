load("//bazel:docs.bzl", "page_test")

page_test(
    name = "readme_test",
    data = [
        "graph.mlir",
        "ops.td",
        "plugin.cc",
    ],
    page = "README.md",
)
