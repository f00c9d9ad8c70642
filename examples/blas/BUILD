load("//bazel:docs.bzl", "page_test")

exports_files(["dense.mlir"])

page_test(
    name = "readme_test",
    data = [
        "dense.mlir",
        "//examples/mlp:mlp.mlir",
    ],
    page = "README.md",
)
