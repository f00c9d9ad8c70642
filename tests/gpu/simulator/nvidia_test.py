"""The PTX of NVIDIA's compiler and libraries gives NumPy's results, with no hazard."""

import functools
import math
from pathlib import Path

import numpy as np
import pytest

from benchmarks.gpu.program import Tensor, make_inputs
from benchmarks.gpu.ptx import Kernel
from tests.gpu.simulator.nvrtc import compile_cuda


@functools.cache
def get_ptx(name, arch):
    return compile_cuda(Path(__file__).with_name(name), arch)


def make(*shapes, dtype="f32"):
    return make_inputs([Tensor("", shape, dtype) for shape in shapes], {})


@pytest.fixture(params=["80", "90"])
def library(request):
    return lambda name: Kernel(get_ptx("library_kernels.cu", request.param), 128, name=name)


@pytest.mark.parametrize("n", [128, 77])
def test_reductions(library, n):
    (x,) = make((3, n))
    sums, total = np.zeros(3, np.float32), np.zeros(1, np.int32)
    library("reduce").launch(3, x, sums, total, np.int32(n))
    np.testing.assert_array_equal(sums, x.sum(1))
    assert total == (x > 0).sum()


def test_sort_and_scan(library):
    keys = np.random.default_rng(0).integers(-(10**6), 10**6, 256, np.int32)
    expected, sums = np.sort(keys), keys * 0
    library("sortAndScan").launch(1, keys, sums)
    np.testing.assert_array_equal(keys, expected)
    np.testing.assert_array_equal(sums, expected.cumsum())


@pytest.mark.parametrize("name", ["sumByPipeline", "sumByBarrier"])
def test_asynchronous_copies(library, name):
    (x,) = make((7, 128, 4))
    sums = np.zeros(128, np.float32)
    library(name).launch(1, x, sums, np.int32(7))
    np.testing.assert_array_equal(sums, x[:, ::-1, 1].sum(0))


def test_math_functions(library):
    (x,) = make((128,))
    results = np.zeros((8, 128), np.float32)
    library("applyFunctions").launch(1, x, results)
    angles, x = (x * np.float32(1e6)).astype(np.float64), x.astype(np.float64)
    chosen = [math.log(value) if value > 0 else math.exp(value) for value in x]
    expected = [chosen, [*map(math.erf, x)], np.tanh(x), np.sin(angles), abs(x) ** x, np.exp(x)]
    np.testing.assert_allclose(results[:6], expected, rtol=5e-7)
    below, above = results[6:]
    assert ((below <= x / 3) & (x / 3 <= above) & (above <= np.nextafter(below, np.inf))).all()


@pytest.mark.parametrize(
    "name",
    [
        *[
            f"wgmma_{major}_{x}"
            for major in ("K", "MN")
            for x in ("INTER", "SW32", "SW64", "SW128")
        ],
        "wgmma_registers",
        "wgmma_registers_tf32",
        "mma_k16",
        "mma_k8",
        "mma_k8_tf32",
    ],
)
def test_products_by_cute(name):
    a, b = make((64, 64), (64, 64), dtype="f32" if "tf32" in name else "f16")
    c = np.zeros((64, 64), np.float32)
    counts = Kernel(get_ptx("cute_kernels.cu", "90a"), 128, name=name).launch(1, a, b, c)
    assert counts.matrix_instructions > 0
    np.testing.assert_array_equal(c, a.astype(np.float32) @ b.T.astype(np.float32))
