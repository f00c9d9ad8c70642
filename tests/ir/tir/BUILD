load("//bazel:lit.bzl", "lit_tests")

lit_tests(name = "lit")

filegroup(
    name = "files",
    srcs = glob(["*.mlir"]),
    visibility = ["//tests/fuzz:__pkg__"],
)
