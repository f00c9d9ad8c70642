"""Launches a text of PTX on the simulator, with NumPy arrays for arguments.

    kernel = Kernel(text, threads=128, shared_bytes=32768)
    counts = kernel.launch((4, 2), a, b, out, np.int32(n))
    assert counts.bank_conflicts == 0

The simulator is the `libcuda.so.1` that LD_LIBRARY_PATH leads to.
"""

import ctypes
import dataclasses
import functools
import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.gpu.program import Array

# CUtensorMapDataType. NumPy has no bf16, so an array of it is one of uint16.
MAP_TYPES = {"u1": 0, "u2": 1, "u4": 2, "i4": 3, "u8": 4, "i8": 5, "f2": 6, "f4": 7, "f8": 8}
MAP_SWIZZLES = {0: 0, 32: 1, 64: 2, 128: 3}


class SimulatorError(Exception):
    """A fault or a hazard in a kernel, or an argument that CUDA would refuse."""


@dataclasses.dataclass(frozen=True)
class Counts:
    """What one launch did. tests/gpu/simulator/counters.h defines each figure."""

    kernel: str
    groups: int
    instructions: int
    matrix_instructions: int
    shared_requests: int
    shared_wavefronts: int
    bank_conflicts: int
    sectors_read: int
    sectors_written: int
    # From a line of the PTX, as text, to its bank conflicts.
    conflicts_by_line: dict[str, int]


def read_counts(log: Path) -> list[Counts]:
    """The launches of any process that ran with SIMULATED_COUNTS naming this file."""
    return [Counts(**json.loads(line)) for line in log.read_text().splitlines()]


def read_ptx(artifact: Path) -> str:
    """The kernels in what tir-compile made for CUDA."""
    return bytes.decode(re.findall(rb"\.version \d[^\0]*", artifact.read_bytes())[0])


@functools.cache
def simulator() -> ctypes.CDLL:
    library = ctypes.CDLL("libcuda.so.1")
    library.getLastFault.restype = library.getLastCounts.restype = ctypes.c_char_p
    library.allocateMemory.restype = ctypes.c_uint64
    return library


def call(name: str, *arguments: object) -> None:
    if getattr(simulator(), name)(*arguments) != 0:
        raise SimulatorError(simulator().getLastFault().decode())


@dataclasses.dataclass(frozen=True)
class TensorMap:
    """An argument for TMA: boxes of an array, with sizes in NumPy's order."""

    array: Array
    box: Sequence[int]
    swizzle_bytes: int = 0
    fills_with_nan: bool = False

    def encode(self, address: int) -> bytes:
        room = ctypes.create_string_buffer(128 + 64)
        start = -(-ctypes.addressof(room) // 64) * 64
        wide, narrow = ctypes.c_uint64 * self.array.ndim, ctypes.c_uint32 * self.array.ndim
        call(
            "cuTensorMapEncodeTiled",
            ctypes.c_void_p(start),
            MAP_TYPES[self.array.dtype.str[1:]],
            self.array.ndim,
            ctypes.c_void_p(address),
            wide(*self.array.shape[::-1]),
            wide(*self.array.strides[-2::-1]),
            narrow(*self.box[::-1]),
            narrow(*[1] * self.array.ndim),
            0,
            MAP_SWIZZLES[self.swizzle_bytes],
            0,
            int(self.fills_with_nan),
        )
        return ctypes.string_at(start, 128)


Argument = Array | np.generic | TensorMap


@dataclasses.dataclass(frozen=True)
class Kernel:
    ptx: str
    threads: int
    shared_bytes: int = 0
    # Needed where the text has several kernels.
    name: str = ""

    def launch(self, groups: int | Sequence[int], *arguments: Argument) -> Counts:
        """Arrays must be contiguous. They are copied to the device and, afterwards, back."""
        arrays = [x.array if isinstance(x, TensorMap) else x for x in arguments]
        tensors = {id(x): x for x in arrays if isinstance(x, np.ndarray)}
        addresses = {
            key: simulator().allocateMemory(x.ctypes.data_as(ctypes.c_void_p), bytes_of(x))
            for key, x in tensors.items()
        }
        try:
            values = [
                x.encode(addresses[id(x.array)])
                if isinstance(x, TensorMap)
                else np.asarray(addresses.get(id(x), x)).tobytes()
                for x in arguments
            ]
            grid = [groups] if isinstance(groups, int) else groups
            call(
                "runKernel",
                self.ptx.encode(),
                (self.name or re.findall(r"\.entry\s+([\w$]+)", self.ptx)[0]).encode(),
                (ctypes.c_uint32 * 3)(*[*grid, 1, 1][:3]),
                self.threads,
                self.shared_bytes,
                len(values),
                (ctypes.c_char_p * len(values))(*values),
                (ctypes.c_uint64 * len(values))(*map(len, values)),
            )
        finally:
            for key, x in tensors.items():
                to = x.ctypes.data_as(ctypes.c_void_p)
                simulator().releaseMemory(ctypes.c_uint64(addresses[key]), to, bytes_of(x))
        return Counts(**json.loads(simulator().getLastCounts()))


def bytes_of(array: Array) -> ctypes.c_uint64:
    if not array.flags.c_contiguous:
        raise ValueError("an array is not contiguous")
    return ctypes.c_uint64(array.nbytes)
