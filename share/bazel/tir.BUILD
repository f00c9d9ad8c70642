# The repository @tir, which workspace.bzl makes.

package(default_visibility = ["//visibility:public"])

exports_files(["lit"])

cc_library(
    name = "headers",
    hdrs = glob([
        "include/**",
        "llvm_include/llvm*/**",
        "llvm_include/mlir/**",
    ]),
    includes = [
        "include",
        "llvm_include",
    ],
)
