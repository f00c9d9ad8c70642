# The tests run the checks that a GPU bundle carries.
filegroup(
    name = "gpu",
    srcs = glob(["gpu/*.py"]),
    visibility = ["//tests:__subpackages__"],
)
