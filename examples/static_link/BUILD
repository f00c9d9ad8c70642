load("//bazel:docs.bzl", "page_test")

exports_files([
    "CMakeLists.txt",
    "dense.mlir",
    "main.cc",
])

page_test(
    name = "readme_test",
    data = [
        "CMakeLists.txt",
        "dense.mlir",
        "main.cc",
    ],
    page = "README.md",
)
