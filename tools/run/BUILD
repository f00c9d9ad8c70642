package(default_visibility = ["//visibility:public"])

cc_binary(
    name = "tir-run",
    srcs = [
        "describe.cc",
        "describe.h",
        "elements.cc",
        "elements.h",
        "inputs.cc",
        "inputs.h",
        "json.cc",
        "json.h",
        "libraries.cc",
        "libraries.h",
        "main.cc",
        "measure.cc",
        "measure.h",
        "options.cc",
        "options.h",
        "outputs.cc",
        "outputs.h",
        "residence.cc",
        "residence.h",
        "signals.cc",
        "signals.h",
    ],
    deps = [
        "//runtime",
        "//runtime:npy",
        "//runtime:safetensors",
        "//third_party/absl:strings",
    ],
)
