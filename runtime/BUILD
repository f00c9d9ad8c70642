exports_files(["device/cuda_api.h"])

cc_library(
    name = "abi",
    hdrs = ["abi.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "cuda_api",
    hdrs = ["device/cuda_api.h"],
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "runtime",
    srcs = [
        "arguments.cc",
        "arguments.h",
        "artifact_file.cc",
        "artifact_file.h",
        "context.cc",
        "cores.cc",
        "cpu_features.cc",
        "descriptor.cc",
        "descriptor.h",
        "device/cuda.cc",
        "device/device.cc",
        "device/library.h",
        "device/opencl.cc",
        "device/opencl_api.cc",
        "device/opencl_api.h",
        "device/program.cc",
        "device/program_cache.cc",
        "device/program_cache.h",
        "device/session.cc",
        "device/session.h",
        "heap.cc",
        "heap.h",
        "memory.cc",
        "module.cc",
        "parameters.cc",
        "print.cc",
        "services.cc",
        "services.h",
        "signature.cc",
        "symbols.cc",
        "tensor.cc",
        "thread_pool.cc",
    ],
    hdrs = [
        "context.h",
        "cores.h",
        "cpu_features.h",
        "device/device.h",
        "device/program.h",
        "external.h",
        "links.h",
        "memory.h",
        "module.h",
        "parameter_format.h",
        "print.h",
        "signature.h",
        "status.h",
        "symbols.h",
        "tensor.h",
        "text.h",
        "thread_pool.h",
        "watched_word.h",
    ],
    # Artifacts name no library, and find expf and its kin in the program that loads them.
    linkopts = [
        "-pthread",
        "-Wl,--push-state,--no-as-needed,-lm,--pop-state",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":abi",
        ":cuda_api",
    ],
)

cc_library(
    name = "safetensors",
    srcs = ["safetensors.cc"],
    hdrs = ["safetensors.h"],
    visibility = ["//visibility:public"],
    deps = [":runtime"],
)

cc_library(
    name = "npy",
    srcs = [
        "npy.cc",
        "npy_header.cc",
        "npy_header.h",
    ],
    hdrs = ["npy.h"],
    visibility = ["//visibility:public"],
    deps = [":runtime"],
)
