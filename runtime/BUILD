load("//bazel:layers.bzl", "check_includes")
load(":runtime.bzl", "runtime_library")

package(default_visibility = ["//visibility:public"])

exports_files([
    "abi.h",
    "blas/cublas_api.h",
    "device/cuda_api.h",
])

cc_library(
    name = "abi",
    hdrs = [
        "abi.h",
        "driver.h",
    ],
)

cc_library(
    name = "cuda_architectures",
    hdrs = ["device/cuda_architectures.h"],
)

cc_library(
    name = "cuda_api",
    hdrs = [
        "blas/cublas_api.h",
        "device/cuda_api.h",
    ],
    visibility = ["//tests:__subpackages__"],
)

filegroup(
    name = "sources",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["formats/npy*"],
    ),
)

filegroup(
    name = "headers",
    srcs = glob(
        ["**/*.h"],
        exclude = ["formats/npy*"],
    ),
)

filegroup(
    name = "npy_files",
    srcs = glob(["formats/npy*"]),
)

# Each of these is a promise of compatibility. The other headers are internal.
filegroup(
    name = "public_headers",
    srcs = [
        "abi.h",
        "c_api.h",
        "cpp_api.h",
        "driver.h",
    ],
)

runtime_library(name = "runtime")

check_includes(
    name = "layers",
    srcs = glob([
        "**/*.cc",
        "**/*.h",
    ]),
)

# The writer, for the compiler. A change to the runtime's other headers then rebuilds no pass.
cc_library(
    name = "output",
    hdrs = glob(["output/*.h"]) + [
        "status.h",
        "text.h",
    ],
    implementation_deps = [":runtime"],
)

filegroup(
    name = "archive",
    srcs = [":runtime"],
    output_group = "archive",
)

# For applications, which include "tir/runtime/c_api.h" as from an installation.
cc_library(
    name = "api",
    deps = [
        ":c_headers",
        ":runtime",
    ],
)

cc_library(
    name = "c_headers",
    hdrs = [":public_headers"],
    include_prefix = "tir/runtime",
)

cc_library(
    name = "npy",
    srcs = [
        "formats/npy.cc",
        "formats/npy_header.cc",
        "formats/npy_header.h",
    ],
    hdrs = ["formats/npy.h"],
    deps = [":runtime"],
)
