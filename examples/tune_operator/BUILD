load("//bazel:docs.bzl", "page_test")

exports_files([
    "add.mlir",
    "matmul.mlir",
])

page_test(
    name = "readme_test",
    data = [
        "add.mlir",
        "matmul.mlir",
    ],
    page = "README.md",
)
