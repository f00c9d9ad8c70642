load("//bazel:python.bzl", "pytest_test")
load("//driver:plugins.bzl", "tir_plugin")

package(default_testonly = True)

# As `./dev cross` builds it.
genrule(
    name = "build_for_arm",
    srcs = [
        "//runtime:headers",
        "//runtime:npy_files",
        "//runtime:sources",
        "//scripts:build_runtime.sh",
        "//share:package_files",
        "//tools/run:sources",
    ],
    outs = ["arm.tar"],
    cmd = """scripts/build_runtime.sh arm /usr/bin/clang++-22 -fuse-ld=lld --target=aarch64-linux-gnu &&
        tar cf $@ arm""",
    visibility = ["//tests:__subpackages__"],
)

exports_files(["conftest.py"])

[
    pytest_test(
        name = name,
        size = "large",
        src = name + ".py",
        data = data + [
            "conftest.py",
            "programs.py",
            "//:distribution",
            "//tests/e2e:support",
            "//tests/gpu/simulator:libcuda.so.1",
        ],
        env = {"LD_LIBRARY_PATH": "tests/gpu/simulator"},
    )
    for name, data in {
        "archives_test": ["app.c"],
        "arm_test": [
            "app.c",
            "arm.tar",
            "processes.c",
        ],
        "backend_test": [],
        "blas_test": [],
        "devices_test": [
            ":libfamilies.so",
            ":libmydriver.so",
        ],
        "large_test": [
            "ends_driver.c",
            "simulated.py",
        ],
        "libraries_test": [],
        "many_test": [],
        "pickle_test": [],
        "processes_test": ["processes.c"],
        "python_test": [],
        "streams_test": ["simulated.py"],
    }.items()
]

tir_plugin(
    name = "libfamilies.so",
    srcs = [
        "families.cc",
        "//examples/mycompiler:emitter.cc",
        "//examples/mycompiler:emitter.h",
    ],
    deps = [
        "//codegen",
        "//ir/relax",
    ],
)

cc_binary(
    name = "libmydriver.so",
    srcs = ["//examples/mycompiler:driver.c"],
    linkshared = True,
    deps = ["//runtime:c_headers"],
)
