load("//bazel:mlir.bzl", "mlir_test")
load("//bazel:python.bzl", "pytest_test")

package(default_testonly = True)

TOOLS = [
    "//tools/compile:tir-compile",
    "//tools/opt:tir-opt",
    "//tools/run:tir-run",
]

SIMULATOR = "//tests/gpu/simulator:libcuda.so.1"

# The runtime finds the simulator as it would NVIDIA's driver.
SIMULATED = {"LD_LIBRARY_PATH": "tests/gpu/simulator"}

[
    pytest_test(
        name = way + "_test",
        src = "rules_test.py",
        data = [
            SIMULATOR,
            "//benchmarks:gpu",
        ],
        env = SIMULATED | {"TIR_TEST_WAYS": way},
        tools = TOOLS,
    )
    for way in [
        "cuda",
        "cuda_sm_70",
        "cuda_sm_90a",
        "cuda_tf32",
        "oclgrind",
        "oclgrind_mali",
    ]
]

[
    pytest_test(
        name = name,
        size = "large",
        src = name + ".py",
        data = [
            SIMULATOR,
            "//benchmarks:gpu",
            "//runtime:blas/cublas_api.h",
            "//runtime:device/cuda_api.h",
            "//tests/e2e:support",
        ],
        env = SIMULATED,
        tools = TOOLS,
    )
    for name in [
        "arithmetic_test",
        "bundle_test",
        "errors_test",
        "every_op_test",
        "limits_test",
        "networks_test",
        "printed_schedule_test",
        "random_distribution_test",
        "stages_test",
        "toolkit_test",
        "widths_test",
    ]
]

pytest_test(
    name = "odd_kernels_test",
    src = "odd_kernels_test.py",
    data = glob(["odd_kernels/*.mlir"]) + [
        SIMULATOR,
        "//benchmarks:gpu",
    ],
    env = SIMULATED,
    tools = TOOLS,
)

pytest_test(
    name = "sass_test",
    src = "sass_test.py",
    data = ["//benchmarks:gpu"],
)

# The end-to-end tests of the CPU, on the simulator.
[
    pytest_test(
        name = "simulated_" + name,
        src = "//tests/e2e:%s.py" % name,
        data = [
            SIMULATOR,
            "//tests/e2e:externals.so",
            "//tests/e2e:support",
        ],
        env = SIMULATED | {
            "TIR_TEST_GPU": "cuda",
            "TIR_TEST_SEEDS": "2",
        },
        tools = TOOLS,
    )
    for name in [
        "dynamic_test",
        "edge_cases_test",
        "effects_test",
        "graphs_test",
        "long_sums_test",
        "parameters_test",
        "products_test",
        "shapes_test",
        "tensors_test",
        "windows_test",
    ]
]

cc_test(
    name = "runtime_test",
    srcs = ["runtime_test.cc"],
    data = [
        "runtime.mlir",
        SIMULATOR,
        "//tools/compile:tir-compile",
    ],
    env = SIMULATED,
    deps = [
        "//runtime",
        "//runtime:cuda_api",
        "//tests/runtime:expect",
        "//third_party:gtest_main",
    ],
)

mlir_test(
    name = "distribution_test",
    srcs = ["distribution_test.cc"],
    deps = [
        "//ir/gpu",
        "//ir/tir",
    ],
)
