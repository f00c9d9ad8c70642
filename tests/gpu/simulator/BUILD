# A stand-in for NVIDIA's driver, which runs PTX on the CPU.

cc_binary(
    name = "libcuda.so.1",
    testonly = True,
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkshared = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//runtime:cuda_api",
        "//runtime:cuda_architectures",
    ],
)
