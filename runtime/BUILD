cc_library(
    name = "abi",
    hdrs = ["abi.h"],
    visibility = ["//visibility:public"],
)
