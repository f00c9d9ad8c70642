"""The programs that run a row: tir, and its peers at their best ordinary settings."""

import dataclasses
import json
import multiprocessing
import os
import re
import signal
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnx
import onnxruntime
import threadpoolctl
from numpy.typing import NDArray

from benchmarks.tool import tool

Array = NDArray[Any]
Feed = dict[str, Array]
Call = Callable[[], list[Array]]

COMPILERS_PYTHON = Path.home() / ".cache/tir/venv-compilers/bin/python"


@dataclasses.dataclass(frozen=True)
class Work:
    """A model with its inputs, and a folder for whatever a side makes of it."""

    model: Path
    feed: Feed
    folder: Path


@dataclasses.dataclass(frozen=True)
class Timing:
    milliseconds: float
    peak_bytes: int
    outputs: list[Array]


class Side(Protocol):
    def run(self, threads: int, runs: int, outputs: bool = False) -> Timing:
        """The median of `runs` calls, after as many for warm-up."""


class Tir:
    def __init__(
        self, work: Work, flags: Sequence[str], calls: int = 1, tools: Path = Path()
    ) -> None:
        """A run is so many calls in a row. The tools are by default those on PATH."""
        self.calls = calls
        self.runner = tools / "tir-run"
        self.artifact = work.folder / "model.so"
        self.compilation = tool(tools / "tir-compile", work.model, *flags, "-o", self.artifact)
        self.take_inputs(work)

    def take_inputs(self, work: Work) -> None:
        self.inputs = []
        for number, value in enumerate(work.feed.values()):
            np.save(path := work.folder / f"input{number}.npy", value)
            self.inputs.append(f"--input={path}")

    def run(self, threads: int, runs: int, outputs: bool = False) -> Timing:
        command = [str(self.runner), str(self.artifact), f"--threads={threads}", *self.inputs]
        paths = []
        if outputs:
            described = json.loads(tool(self.runner, self.artifact, "--describe", "--json").stdout)
            count = len(described["functions"][0]["outputs"])
            paths = [self.artifact.with_name(f"output{number}.npy") for number in range(count)]
            tool(*command, *(f"--output={path}" for path in paths))
        calls = runs * self.calls
        usage = tool(*command, "--benchmark", "--json", f"--warmup={calls}", f"--runs={calls}")
        report = json.loads(usage.stdout)
        milliseconds = report["median_ms"] if self.calls == 1 else report["mean_ms"] * self.calls
        return Timing(milliseconds, usage.peak_bytes, [np.load(path) for path in paths])

    def count_operations(self) -> int:
        report = tool(self.runner, self.artifact, *self.inputs, "--profile", "--json", "--runs=1")
        return sum(kernel["operations"] for kernel in json.loads(report.stdout)["kernels"])


def read_memory(field: str) -> int:
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024


def serve(load: Callable[[Work, int], Call], work: Work, threads: int, pipe: Connection) -> None:
    # Python, the libraries' code and the inputs are not counted.
    Path("/proc/self/clear_refs").write_text("5")
    before = read_memory("VmRSS")
    call = load(work, threads)
    while True:
        runs, outputs = pipe.recv()
        times = []
        for _ in range(2 * runs):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        median = 1000 * statistics.median(times[runs:])
        pipe.send(Timing(median, read_memory("VmHWM") - before, call() if outputs else []))


class Library:
    """Its idle threads spin, so it lives in a process that is stopped while another side runs."""

    def __init__(self, load: Callable[[Work, int], Call], work: Work, stack: ExitStack) -> None:
        self.load, self.work, self.stack = load, work, stack
        self.servers: dict[int, tuple[int, Connection]] = {}

    def _start(self, threads: int) -> tuple[int, Connection]:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(
            target=serve, args=(self.load, self.work, threads, theirs)
        )
        process.start()
        theirs.close()
        self.stack.callback(process.join)
        self.stack.callback(process.kill)
        assert process.pid
        return process.pid, ours

    def run(self, threads: int, runs: int, outputs: bool = False) -> Timing:
        if threads not in self.servers:
            self.servers[threads] = self._start(threads)
        pid, pipe = self.servers[threads]
        os.kill(pid, signal.SIGCONT)
        pipe.send((runs, outputs))
        timing: Timing = pipe.recv()
        os.kill(pid, signal.SIGSTOP)
        return timing


def load_onnx_runtime(work: Work, threads: int) -> Call:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(work.model, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, work.feed)


def load_openblas(work: Work, threads: int) -> Call:
    threadpoolctl.threadpool_limits(threads, user_api="blas")
    a, b = work.feed.values()
    result = a @ b  # Reused, so that no call pays for fresh pages.
    return lambda: [np.matmul(a, b, out=result)]


def load_copy(work: Work, threads: int) -> Call:
    """The C library's copy of the first input, a part for each thread."""
    source = next(iter(work.feed.values()))
    parts = [np.array_split(array, threads) for array in (source.copy(), source)]
    pool = ThreadPoolExecutor(threads)

    def copy() -> list[Array]:
        list(pool.map(np.copyto, *parts))
        return []

    return copy


def save_with_fixed_sizes(work: Work, path: Path) -> None:
    """Also folds what the sizes decide, which not every importer can do."""
    model = onnx.load(work.model)
    del model.graph.value_info[:]
    for argument in model.graph.input:
        dims = argument.type.tensor_type.shape.dim
        for dim, size in zip(dims, work.feed[argument.name].shape, strict=True):
            dim.dim_value = size
    for result in model.graph.output:
        for dim in result.type.tensor_type.shape.dim:
            dim.Clear()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    onnx.shape_inference.infer_shapes_path(path)


class Compiler:
    """A compiler in an environment of its own; see benchmarks/compilers.py."""

    def __init__(self, name: str, work: Work) -> None:
        self.folder = work.folder
        self.command = [str(COMPILERS_PYTHON), "-m", "benchmarks.compilers", name, str(work.folder)]
        np.savez(work.folder / "inputs.npz", allow_pickle=False, **work.feed)
        save_with_fixed_sizes(work, work.folder / "fixed.onnx")
        tool(*self.command, "compile")

    def run(self, threads: int, runs: int, outputs: bool = False) -> Timing:
        usage = tool(*self.command, "run", str(threads), str(max(runs, 5)))
        with np.load(self.folder / "outputs.npz") as arrays:
            return Timing(float(usage.stdout), usage.peak_bytes, list(arrays.values()))


def get_versions(compilers: bool) -> list[str]:
    versions = [f"ONNX Runtime {onnxruntime.__version__}"] + [
        f"OpenBLAS {library['version']} ({library['architecture']} kernels, NumPy {np.__version__})"
        for library in threadpoolctl.threadpool_info()
        if library["internal_api"] == "openblas"
    ]
    if compilers:
        versions += tool(COMPILERS_PYTHON, "-m", "benchmarks.compilers").stdout.splitlines()
    return versions
