"""The libraries that tir is timed against, at their best ordinary settings."""

import dataclasses
import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import threadpoolctl
from numpy.typing import NDArray

Array = NDArray[np.float32]
Feed = dict[str, Array]
Call = Callable[[], list[Array]]


def load_onnx_runtime(model: Path, feed: Feed, threads: int) -> Call:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, feed)


def load_openblas(model: Path, feed: Feed, threads: int) -> Call:
    threadpoolctl.threadpool_limits(threads, user_api="blas")
    a, b = feed.values()
    result = a @ b  # Reused, so that no call pays for fresh pages.
    return lambda: [np.matmul(a, b, out=result)]


@dataclasses.dataclass(frozen=True)
class Peer:
    name: str
    load: Callable[[Path, Feed, int], Call]

    def run(self, model: Path, feed: Feed, threads: int, runs: int) -> tuple[list[Array], float]:
        """The results and the median time in milliseconds, after as many calls of warm-up.

        Idle threads of these libraries spin, so they live in a process that ends before tir runs.
        """
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(self._run, model, feed, threads, runs).result()

    def _run(self, model: Path, feed: Feed, threads: int, runs: int) -> tuple[list[Array], float]:
        call = self.load(model, feed, threads)
        times = []
        for _ in range(2 * runs):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return call(), 1000 * statistics.median(times[runs:])


ONNX_RUNTIME = Peer("ONNX Runtime", load_onnx_runtime)
OPENBLAS = Peer("OpenBLAS", load_openblas)


def versions() -> list[str]:
    return [f"ONNX Runtime {onnxruntime.__version__}"] + [
        f"OpenBLAS {library['version']} ({library['architecture']} kernels, NumPy {np.__version__})"
        for library in threadpoolctl.threadpool_info()
        if library["internal_api"] == "openblas"
    ]
