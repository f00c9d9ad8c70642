load("//bazel:docs.bzl", "page_test")
load("//bazel:python.bzl", "pytest_test", "python_test")

exports_files([
    "page.py",
    "run_page.py",
])

pytest_test(
    name = "page_test",
    size = "small",
    src = "page_test.py",
    data = [
        "check_manual.py",
        "page.py",
    ],
)

page_test(
    name = "pass_tutorial_test",
    page = "//:docs/tutorials/pass.md",
)

page_test(
    name = "gpu_tutorial_test",
    data = ["//tests/gpu/simulator:libcuda.so.1"],
    # The page's folder gets a copy of the simulator at this path.
    env = {
        "LD_LIBRARY_PATH": "tests/gpu/simulator",
        "SIMULATED_STRICT": "1",
    },
    page = "//:docs/tutorials/gpu.md",
)

# It reads the .td files and lit tests from the checkout, so that a new one needs no entry here. Bazel
# cannot see those inputs, and so must not cache the result.
python_test(
    name = "reference_test",
    size = "small",
    command = [
        "-B",
        "-m",
        "scripts.reference.main",
        "--check",
    ],
    data = ["//scripts:reference"],
    tags = ["external"],
    tools = ["//tools/opt:tir-opt"],
)

# It reads the checkout too.
python_test(
    name = "manual_test",
    size = "small",
    command = [
        "-B",
        "-m",
        "tests.docs.check_manual",
    ],
    data = [
        "check_manual.py",
        "page.py",
    ],
    tags = ["external"],
)

page_test(
    name = "readme_test",
    page = "//:README.md",
)

page_test(
    name = "tir_test",
    page = "//:docs/tir.md",
)

page_test(
    name = "scheduling_test",
    page = "//:docs/scheduling.md",
)

page_test(
    name = "extending_test",
    page = "//:docs/extending.md",
)

page_test(
    name = "deploying_test",
    data = ["//examples/static_link:dense.mlir"],
    page = "//:docs/deploying.md",
)

page_test(
    name = "python_test",
    data = ["//examples/mlp:mlp.mlir"],
    page = "//:docs/python.md",
)
