"""Python's calls with CUDA streams and with tensors that are still being written."""

import itertools
import os
import random
from ctypes import c_void_p

import numpy as np
import pytest

import tir
from tests.deploy.simulated import CUDA, NON_BLOCKING, Exporter, Tensor, create, driver

# As DLPack numbers them.
PINNED, MANAGED = 3, 13

SQUARE = tir.Text("""
relax.func @main(%x: tensor<[2, 2], f32>) -> tensor<[2, 2], f32> {
  %y = relax.matmul %x, %x : tensor<[2, 2], f32>, tensor<[2, 2], f32>
  relax.return %y : tensor<[2, 2], f32>
}""")


class Unlocated:
    """It does not say where it is."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack__(self, **options):
        return self.tensor.__dlpack__(**options)


@pytest.fixture(scope="module", params=["cuda", "cuda -libs=cublas"])
def artifact(request):
    return tir.compile(SQUARE, target=request.param)


@pytest.mark.parametrize("wrap", [lambda x: x, Unlocated])
@pytest.mark.parametrize("kind", ["none", "default", "own"])
def test_a_call_waits_for_its_tensors(kind, wrap, artifact):
    square = tir.load(artifact, blas="libcuda.so.1")["main"]
    x, y = Tensor([2, 2], "f4"), Tensor([2, 2], "f4")
    x.write([1, 2, 3, 4])
    y.write([0, 0, 0, 0])
    stream = {"none": None, "default": 0, "own": create("cuStreamCreate", NON_BLOCKING).value}[kind]
    square.run([wrap(x)], [wrap(y)], stream=stream)
    driver("cuStreamSynchronize", c_void_p(stream))
    assert y.read(4).tolist() == [7, 10, 15, 22]


def test_takes_pinned_and_managed_tensors(artifact):
    square = tir.load(artifact, blas="libcuda.so.1")["main"]
    managed, y = Tensor([2, 2], "f4"), np.zeros((2, 2), "f4")
    managed.device = (MANAGED, 0)
    managed.write([1, 2, 3, 4])
    square.run([managed], [Exporter(y.ctypes.data, y.shape, y.dtype, PINNED)])
    assert y.tolist() == [[7, 10], [15, 22]]


def test_a_stream_may_go_when_its_call_has_returned(artifact):
    square = tir.load(artifact, blas="libcuda.so.1")["main"]
    x, y, z = (Tensor([2, 2], "f4") for _ in range(3))
    x.write([1, 1, 0, 1])

    def run_in_new_stream(source, result):
        stream = create("cuStreamCreate", NON_BLOCKING)
        square.run([source], [result], stream=stream.value)
        driver("cuStreamDestroy_v2", stream)

    run_in_new_stream(x, y)
    assert square(y).tolist() == [[1, 4], [0, 1]]
    run_in_new_stream(y, z)
    square = None
    assert z.read(4).tolist() == [1, 4, 0, 1]
    assert CUDA.countBrokenRules() == 0


def test_a_tensor_of_the_host_is_told_no_stream(artifact):
    square = tir.load(artifact, blas="libcuda.so.1")["main"]
    stream = create("cuStreamCreate", NON_BLOCKING).value
    (y,) = square.run([Unlocated(np.eye(2, dtype="f4"))], stream=stream)
    assert y.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("seed", range(int(os.environ.get("TIR_TEST_SEEDS", "3"))))
def test_calls_in_streams_that_come_and_go(seed, artifact):
    """Each call squares the result of the last, which only the order of the calls makes ready."""
    square, choices = tir.load(artifact, blas="libcuda.so.1")["main"], random.Random(seed)
    tensors, streams = [Tensor([2, 2], "f4") for _ in range(21)], [None, 0]
    tensors[0].write([1, 1, 0, 1])
    for x, y in itertools.pairwise(tensors):
        if choices.randrange(2):
            streams.append(create("cuStreamCreate", choices.choice([0, NON_BLOCKING])).value)
        square.run([x], [y], stream=choices.choice(streams))
        if len(streams) > 2 and choices.randrange(2):
            driver("cuStreamDestroy_v2", c_void_p(streams.pop(choices.randrange(2, len(streams)))))
    assert square(tensors[-1]).tolist() == [[1, 2**21], [0, 1]]
    assert CUDA.countBrokenRules() == 0
