load("//bazel:docs.bzl", "page_test")

page_test(
    name = "readme_test",
    data = [
        "driver.c",
        "emitter.cc",
        "emitter.h",
        "model.py",
        "plugin.cc",
    ],
    page = "README.md",
)

exports_files([
    "driver.c",
    "emitter.cc",
    "emitter.h",
    "plugin.cc",
])
