"""Configures lit for the tests that bazel/lit.bzl declares.

RUN lines may use the test's tools, FileCheck, not, count and split-file by name, and beside lit's
own substitutions %python, which has NumPy, ONNX and ONNX Runtime, and %root, the root of the
repository as the test sees it. %simulated before a command lets it run CUDA's artifacts, if the
test has //tests/gpu/simulator:libcuda.so.1 among its data.
"""

import os
import shlex
import sys

import lit.formats

config.name = "tir"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.test_exec_root = os.environ["TEST_TMPDIR"]

config.environment["PATH"] = "/usr/lib/llvm-22/bin:" + os.environ["PATH"]
for name in ["PYTHONPATH", "TEST_SRCDIR", "TEST_TMPDIR", "XDG_CACHE_HOME"]:
    config.environment[name] = os.environ[name]

config.substitutions.append(
    ("%simulated", "env LD_LIBRARY_PATH=%root/tests/gpu/simulator SIMULATED_STRICT=1")
)
config.substitutions.append(("%python", shlex.quote(sys.executable)))
config.substitutions.append(("%root", shlex.quote(os.getcwd())))
