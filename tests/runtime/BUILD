package(default_testonly = True)

# Like compiled artifacts, these name no library and hold no start-up code.
[
    cc_binary(
        name = name,
        srcs = ["artifact.c"],
        copts = ["-fno-sanitize=all"],
        features = ["-default_link_libs"],
        linkopts = ["-nostdlib"],
        linkshared = True,
        local_defines = defines,
        deps = ["//runtime:abi"],
    )
    for name, defines in [
        ("many_functions.so", []),
        (
            "one_function.so",
            ["ONE_FUNCTION"],
        ),
    ]
]

cc_binary(
    name = "foreign.so",
    srcs = ["foreign.c"],
    linkshared = True,
)

filegroup(
    name = "artifacts",
    srcs = [
        ":foreign.so",
        ":many_functions.so",
        ":one_function.so",
    ],
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "expect",
    hdrs = ["expect.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//runtime",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = [
        "context_test.cc",
        "cores_test.cc",
        "cpu_features_test.cc",
        "module_test.cc",
        "symbols_test.cc",
        "thread_pool_test.cc",
    ],
    copts = ["-O0"],
    data = [":artifacts"],
    linkopts = ["-Wl,--wrap=_Znwm,--wrap=posix_memalign"],
    deps = [
        ":expect",
        "//runtime",
    ],
)

cc_test(
    name = "npy_test",
    size = "small",
    srcs = ["npy_test.cc"],
    copts = ["-O0"],
    deps = [
        ":expect",
        "//runtime:npy",
    ],
)

cc_test(
    name = "safetensors_test",
    size = "small",
    srcs = ["safetensors_test.cc"],
    copts = ["-O0"],
    deps = [
        ":expect",
        "//runtime",
    ],
)
