"""Checks and times the artifacts of one row, and the same work in PyTorch."""

import json
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.gpu.program import Array, Launcher, assert_close, make_inputs, save_inputs
from benchmarks.gpu.rows import Row

# As long as tir-run warms up.
WARMUP_SECONDS = 0.1


def load_torch() -> Any:
    """None if it is not installed."""
    try:
        import torch
    except ImportError:
        return None
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    return torch


def make_weights(row: Row) -> dict[str, Array]:
    """Scaled so that each layer keeps the size of its input. A norm's gains are near 1."""
    arrays = make_inputs(row.program.parameters, {}, seed=1)
    weights: dict[str, Array] = {}
    for tensor, array in zip(row.program.parameters, arrays, strict=True):
        terms = array.shape[0] if array.ndim == 2 else array.size // array.shape[0]
        scale = terms**-0.5 if terms > 1 else 0.1
        weights[tensor.name] = (np.multiply(array, scale) + tensor.name.startswith("gain")).astype(
            array.dtype
        )
    return weights


def save_safetensors(weights: Mapping[str, Array], path: Path) -> None:
    header, end = {}, 0
    for name, array in weights.items():
        place = [end, end := end + array.nbytes]
        header[name] = {
            "dtype": f"F{array.itemsize * 8}",
            "shape": array.shape,
            "data_offsets": place,
        }
    text = json.dumps(header).encode()
    parts = [len(text).to_bytes(8, "little"), text, *(x.tobytes() for x in weights.values())]
    path.write_bytes(b"".join(parts))


class TorchPeer:
    def __init__(self, torch: Any, row: Row, arrays: list[Array]) -> None:
        self.on_gpu = torch.cuda.is_available()
        self.torch = torch
        types = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
        declared = [*row.program.inputs, *row.program.parameters]
        tensors = [
            torch.from_numpy(array).to("cuda" if self.on_gpu else "cpu", types.get(tensor.dtype))
            for array, tensor in zip(arrays, declared, strict=True)
        ]
        self.work: Callable[[], Any] = lambda: row.peer(torch, *tensors)
        self.expected: Array = self.work().float().cpu().numpy()
        # A graph does not keep its tensors alive.
        self.tensors = tensors
        if row.passes:
            spare = torch.empty_like(tensors[0])
            self.work = lambda: spare.copy_(tensors[0])
        elif row.is_graph and self.on_gpu:
            self.measure(runs=3)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                self.work()
            self.work = graph.replay

    def time_call(self) -> float:
        start = time.perf_counter()
        self.work()
        if self.on_gpu:
            self.torch.cuda.synchronize()
        return time.perf_counter() - start

    def measure(self, runs: int) -> float:
        """The median of milliseconds."""
        warm = time.perf_counter() + WARMUP_SECONDS
        while time.perf_counter() < warm:
            self.time_call()
        return 1000 * statistics.median(self.time_call() for _ in range(runs))


class Bench:
    """A row's inputs, weights and expected result, made once for all its artifacts."""

    def __init__(self, torch: Any, row: Row, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        inputs, weights = make_inputs(row.program.inputs, {}), make_weights(row)
        self.row, self.output = row, folder / "output.npy"
        self.peer = TorchPeer(torch, row, [*inputs, *weights.values()]) if torch else None
        # Without PyTorch, the first artifact's result stands for the right one.
        self.expected = self.peer.expected if self.peer else None
        self.flags = ["--on-device", "--benchmark", "--json", *save_inputs(inputs, folder)]
        if weights:
            save_safetensors(weights, folder / "weights.safetensors")
            self.flags.append(f"--parameters={folder}/weights.safetensors")

    def measure(
        self, launch: Launcher, command: Sequence[str | Path], runs: int, is_checked: bool
    ) -> float:
        """The median of milliseconds. One process gives both, since a driver is slow to start."""
        outputs = [f"--output={self.output}"] if is_checked else []
        printed = launch(*command, *self.flags, f"--runs={runs}", *outputs)
        if is_checked:
            actual = np.load(self.output)
            self.output.unlink()
            if self.expected is None:
                self.expected = actual
            assert_close(actual, self.expected, self.row.program.dtype, self.row.roundings)
        return float(json.loads(printed)["median_ms"])
