package(default_visibility = ["//visibility:public"])

filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
)

cc_binary(
    name = "tir-run",
    srcs = [":sources"],
    deps = [
        "//runtime",
        "//runtime:npy",
    ],
)
