load("//bazel:mlir.bzl", "mlir_library")

mlir_library(
    name = "ir_files",
    srcs = [
        "ir_version.cc",
        "ir_version.h",
        "read_ir.cc",
        "side_file.cc",
        "side_file.h",
        "write_ir.cc",
    ],
    hdrs = [
        "read_ir.h",
        "write_ir.h",
    ],
    deps = [
        "//ir/tir",
        "//support:input",
        "//support:output",
    ],
)

mlir_library(
    name = "mlir_passes",
    srcs = ["mlir_passes.cc"],
    hdrs = ["mlir_passes.h"],
    deps = [
        "//support:output",
        "//support:rewrite",
    ],
)

mlir_library(
    name = "pipelines",
    srcs = [
        "offload.cc",
        "pass_filter.cc",
        "pipelines.cc",
        "set_target.cc",
        "target_stages.cc",
        "verify_phase.cc",
    ],
    hdrs = [
        "pass_filter.h",
        "passes.h",
        "pipelines.h",
    ],
    passes = "Driver",
    deps = [
        ":mlir_passes",
        ":plugins",
        "//codegen",
        "//codegen/gpu",
        "//ir/annotations",
        "//ir/relax",
        "//ir/tir",
        "//lowering/bufferize",
        "//lowering/operators",
        "//lowering/upstream",
        "//passes/annotate",
        "//passes/graph/constants",
        "//passes/graph/fuse",
        "//passes/graph/normalize",
        "//passes/graph/offload",
        "//passes/graph/rewrite",
        "//passes/kernel",
        "//passes/kernel/memory",
        "//passes/rules",
        "//passes/schedule/script",
    ],
)

mlir_library(
    name = "evaluator",
    srcs = [
        "evaluator.cc",
        "host_program.cc",
    ],
    hdrs = [
        "evaluator.h",
        "host_program.h",
    ],
    deps = [
        ":pipelines",
        "//codegen/cpu",
        "//ir/relax",
        "//ir/tir",
        "//lowering/upstream:manifest",
        "//passes/graph/constants",
        "//runtime",
    ],
)

mlir_library(
    name = "compile",
    srcs = [
        "compile.cc",
        "dump_index.cc",
        "dump_index.h",
        "dump_stages.cc",
        "dump_stages.h",
    ],
    hdrs = ["compile.h"],
    deps = [
        ":ir_files",
        ":pipelines",
        "//codegen",
        "//codegen/cpu",
        "//frontend/onnx",
        "//ir/target",
        "//lowering/upstream:manifest",
        "//passes/graph/constants",
        "//passes/graph/normalize",
        "//passes/schedule/script",
        "//support:input",
        "//support:output",
    ],
)

mlir_library(
    name = "plugins",
    srcs = ["plugins.cc"],
    hdrs = ["plugins.h"],
    # Plugins find the project's symbols in the program that loads them.
    linkopts = ["-rdynamic"],
    deps = [
        "//ir/annotations",
        "//runtime:abi",
    ],
)

mlir_library(
    name = "registry",
    srcs = ["registry.cc"],
    hdrs = ["registry.h"],
    deps = [
        ":evaluator",
        ":mlir_passes",
        ":pipelines",
        ":plugins",
        "//codegen/cpu",
        "//codegen/cuda",
        "//codegen/opencl",
        "//ir/relax",
        "//lowering/bufferize",
        "//lowering/operators",
        "//lowering/upstream",
        "//passes/annotate",
        "//passes/graph/constants",
        "//passes/graph/fuse",
        "//passes/graph/layout",
        "//passes/graph/normalize",
        "//passes/graph/offload",
        "//passes/graph/rewrite",
        "//passes/kernel",
        "//passes/kernel/memory",
        "//passes/rules",
        "//passes/rules/cpu",
        "//passes/rules/gpu",
        "//passes/schedule/script",
    ],
)

mlir_library(
    name = "trial",
    srcs = [
        "first_difference.cc",
        "intermediates.cc",
        "intermediates.h",
        "trial.cc",
    ],
    hdrs = [
        "first_difference.h",
        "trial.h",
    ],
    deps = [
        ":evaluator",
        ":pipelines",
        "//ir/relax",
        "//ir/tir",
        "//lowering/upstream",
        "//lowering/upstream:manifest",
        "//passes/kernel",
        "//passes/kernel/memory",
        "//runtime",
        "//runtime:npy",
    ],
)
