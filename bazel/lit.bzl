"""Tests that lit runs from their RUN lines."""

load(":python.bzl", "python_test")

def lit_tests(name, srcs = None, tools = ["//tools/opt:tir-opt"], data = [], size = "small", **kwargs):
    """Makes the test FILE.test of each FILE. tests/lit.cfg.py lists what RUN lines may use.

    Args:
      name: A suite of all these tests.
      srcs: The files. By default, every *.mlir and *.test in the package's folder.
      tools: Programs to put on PATH. Name only those that the RUN lines use.
      data: Other files that the tests read.
      size: Bazel's size of each test.
      **kwargs: Passed to each test.
    """
    if srcs == None:
        srcs = native.glob(["*.mlir", "*.test"])
    for src in srcs:
        python_test(
            name = src + ".test",
            command = ["/usr/lib/llvm-22/bin/lit", "--verbose", "$(rootpath %s)" % src],
            tools = tools,
            data = [src, Label("//tests:lit.cfg.py")] + [file for file in data if file != src],
            size = size,
            **kwargs
        )
    native.test_suite(name = name, tests = [src + ".test" for src in srcs])
