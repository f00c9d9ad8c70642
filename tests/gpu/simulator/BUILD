# A stand-in for NVIDIA's driver, which runs PTX on the CPU.

load("//bazel:python.bzl", "pytest_test")

package(default_testonly = True)

cc_binary(
    name = "libcuda.so.1",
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

# Removes each wait, fence and barrier from a text of PTX.
filegroup(
    name = "removal",
    srcs = ["removal.py"],
    visibility = ["//tests:__subpackages__"],
)

[
    pytest_test(
        name = name,
        src = name + ".py",
        data = data + [
            ":libcuda.so.1",
            "//benchmarks:gpu",
        ],
        env = {"LD_LIBRARY_PATH": "tests/gpu/simulator"},
        tools = tools,
    )
    for name, data, tools in [
        (
            "counters_test",
            ["snippets.py"],
            [],
        ),
        (
            "hazards_test",
            [
                ":removal",
                "snippets.py",
            ],
            [],
        ),
        (
            "nvidia_test",
            ["nvrtc.py"] + glob(["*.cu"]),
            [],
        ),
        (
            "removal_test",
            [":removal"],
            [
                "//tools/compile:tir-compile",
                "//tools/run:tir-run",
            ],
        ),
        (
            "triton_test",
            [
                ":removal",
                "triton_kernels.py",
            ],
            [],
        ),
    ]
]
