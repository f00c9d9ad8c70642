"""Checks every result of a bundle on this machine's GPU, then times it beside PyTorch.

Both sides keep their tensors on the device, and wait for the end of each call. A ratio is the
peer's median time over tir's, from turns that alternate. A wrong result gives the status 1.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.gpu.checks import CHECKS, Check
from benchmarks.gpu.program import (
    Array,
    ToolError,
    assert_close,
    call,
    make_inputs,
    save_inputs,
    tool,
)
from benchmarks.gpu.rows import Row, make_rows

ROOT = Path(__file__).parents[2]
TURNS = 3
RUNS = 30


def get_command(target: str, name: str) -> list[str | Path]:
    return [ROOT / "tir-run", ROOT / target / f"{name}.so"]


def is_packed(target: str, name: str) -> bool:
    return Path(get_command(target, name)[1]).exists()


def run_check(target: str, check: Check) -> str:
    """What is wrong, or nothing."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            check.verify(get_command(target, check.name), Path(folder))
    except (AssertionError, ToolError) as error:
        return " ".join(str(error).split())
    return ""


def run_checks(target: str) -> bool | None:
    """Whether all pass, or None if the machine lacks a driver or a device for the target."""
    checks = [check for check in CHECKS if is_packed(target, check.name)]
    with ThreadPoolExecutor(4) as pool:
        problems = list(pool.map(lambda check: run_check(target, check), checks))
    if problems and all("error: the artifact is for " in problem for problem in problems):
        print(f"{target}: not run: {problems[0].partition('error: ')[2]}")
        return None
    for check, problem in zip(checks, problems, strict=True):
        if problem:
            print(f"{target}: {check.name} FAILED: {problem[:800]}")
    print(f"{target}: {problems.count('')} of {len(checks)} checks passed", flush=True)
    return not any(problems)


def make_weights(row: Row) -> dict[str, Array]:
    """Scaled so that each layer keeps the size of its input."""
    arrays = make_inputs(row.program.parameters, {}, seed=1)
    weights: dict[str, Array] = {}
    for tensor, array in zip(row.program.parameters, arrays, strict=True):
        terms = array.shape[0] if array.ndim == 2 else array.size // array.shape[0]
        scale = terms**-0.5 if terms > 1 else 0.1
        weights[tensor.name] = np.multiply(array, scale).astype(array.dtype)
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
        dtype = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
        device = "cuda" if self.on_gpu else "cpu"
        tensors = [torch.from_numpy(x).to(device, dtype[row.program.dtype]) for x in arrays]
        self.work: Callable[[], Any] = lambda: row.peer(torch, *tensors)
        self.expected: Array = self.work().float().cpu().numpy()
        self.tensors = tensors
        if row.passes:
            spare = torch.empty_like(tensors[0])
            self.work = lambda: spare.copy_(tensors[0])
        elif row.is_graph and self.on_gpu:
            self.measure()
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                self.work()
            self.work = graph.replay

    def measure(self) -> float:
        """The median of milliseconds, after as many calls to warm up."""
        times = []
        for _ in range(2 * RUNS):
            start = time.perf_counter()
            self.work()
            if self.on_gpu:
                self.torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        return 1000 * statistics.median(times[RUNS:])


def run_row(torch: Any, row: Row, targets: list[str], folder: Path) -> bool:
    inputs, weights = make_inputs(row.program.inputs, {}), make_weights(row)
    peer = TorchPeer(torch, row, [*inputs, *weights.values()])
    flags = ["--on-device"]
    if weights:
        save_safetensors(weights, folder / "weights.safetensors")
        flags.append(f"--parameters={folder}/weights.safetensors")
    timing = ["--benchmark", "--json", f"--runs={RUNS}", f"--warmup={RUNS}"]
    timing += save_inputs(inputs, folder)

    cells, is_right = [], True
    for target in targets:
        command = [*get_command(target, f"timed_{row.name}"), *flags]
        try:
            actual = call(command, inputs, folder)
            assert_close(actual, peer.expected, row.program.dtype, row.roundings)
            turns = [
                (json.loads(tool(*command, *timing))["median_ms"], peer.measure())
                for _ in range(TURNS)
            ]
        except (AssertionError, ToolError) as error:
            cells.append(f"FAILED: {' '.join(str(error).split())[:300]}")
            is_right = False
            continue
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        cells.append(f"{theirs * (row.passes or 2) / 2 / ours:.2f} ({ours:.3f} ms)")
    against = "a copy" if row.passes else "a CUDA graph" if row.is_graph else "PyTorch"
    print("", row.name, against, row.goal or "", *cells, "", sep=" | ", flush=True)
    return is_right


def run_rows(rows: list[Row], targets: list[str]) -> bool:
    try:
        import torch
    except ImportError:
        print("PyTorch is not installed, so nothing is timed")
        return True
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "the CPU"
    print(f"\nSpeed as a ratio to PyTorch {torch.__version__} on {device}\n")
    print("", "Row", "Against", "Goal", *targets, "", sep=" | ")
    print("", *["---"] * (3 + len(targets)), "", sep=" | ")
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        results = [run_row(torch, row, targets, Path(folder)) for row in rows]
    return all(results)


def main() -> int:
    bundle = json.loads((ROOT / "bundle.json").read_text())
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.gpu.run", description=__doc__)
    parser.add_argument("--target", action="append", choices=bundle["targets"], help="repeatable")
    options = parser.parse_args()

    verdicts = {target: run_checks(target) for target in options.target or bundle["targets"]}
    targets = [target for target, verdict in verdicts.items() if verdict is not None]
    if not targets:
        print("error: this machine can run none of the targets", file=sys.stderr)
        return 1
    rows = [
        row for row in make_rows(bundle["shrink"]) if is_packed(targets[0], f"timed_{row.name}")
    ]
    return int(not run_rows(rows, targets) or False in verdicts.values())


if __name__ == "__main__":
    sys.exit(main())
