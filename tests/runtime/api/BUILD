load("//bazel:model.bzl", "tir_model")
load("//runtime:runtime.bzl", "runtime_library")

package(default_testonly = True)

genrule(
    name = "compile_sample",
    srcs = [
        "sample.mlir",
        "//tools/compile:tir-compile",
    ],
    outs = [
        "sample.so",
        "sample.safetensors",
    ],
    cmd = """$(location //tools/compile:tir-compile) $(location sample.mlir) --target='cpu -mcpu=baseline' \\
        --save-parameters=$(location sample.safetensors) -o $(location sample.so)""",
)

tir_model(
    name = "linked",
    testonly = True,
    src = "sample.mlir",
)

cc_test(
    name = "api_test",
    size = "small",
    srcs = [
        "api_test.cc",
        "fixture.h",
    ],
    copts = ["-O0"],
    data = [":compile_sample"],
    deps = [
        ":linked",
        "//third_party:gtest_main",
    ],
)

[
    (
        runtime_library(
            name = "runtime_under_" + sanitizer,
            copts = flags + ["-O0"],
            linkopts = flags,
            tags = ["no-lint"],
        ),
        cc_test(
            name = name,
            srcs = [
                "fixture.h",
                name + ".cc",
            ],
            copts = flags + ["-O1"],
            data = [":compile_sample"],
            env = {"ASAN_OPTIONS": "detect_leaks=1"},
            linkopts = linkopts,
            deps = [
                ":runtime_under_" + sanitizer,
                "//third_party:gtest_main",
            ],
        ),
    )
    for name, sanitizer, linkopts in [
        (
            "threads_test",
            "thread",
            [],
        ),
        (
            "failures_test",
            "address",
            ["-Wl,--wrap=posix_memalign,--wrap=pthread_create,--wrap=strdup"],
        ),
    ]
    for flags in [[
        "-fno-sanitize=all",
        "-fsanitize=" + sanitizer,
    ]]
]
