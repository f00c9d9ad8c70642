"""What tuning gains on shapes of no other row, beside random search and TVM's MetaSchedule."""

import contextlib
import json
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from benchmarks.sides import COMPILERS_PYTHON
from benchmarks.tables import print_cells, print_header
from benchmarks.tool import RowError, tool

SECONDS = 60
RANDOM_TRIALS = 160

Shape = tuple[int, ...]
# The node, the shapes of its inputs, and those of its constants.
KERNELS: dict[str, tuple[str, dict[str, Shape], dict[str, Shape]]] = {
    "matmul-37x531x211": ("MatMul(a, b)", {"a": (37, 531), "b": (531, 211)}, {}),
    "matmul-3x2050x1500": ("MatMul(a, b)", {"a": (3, 2050), "b": (2050, 1500)}, {}),
    "matmul-777x45x333": ("MatMul(a, b)", {"a": (777, 45), "b": (45, 333)}, {}),
    "batched-7x53x96x53": ("MatMul(a, b)", {"a": (7, 53, 96), "b": (7, 96, 53)}, {}),
    "constant-19x1100x700": ("MatMul(a, b)", {"a": (19, 1100)}, {"b": (1100, 700)}),
    "conv-24x45x45-to-40": (
        "Conv<pads = [1, 1, 1, 1]>(a, b)",
        {"a": (1, 24, 45, 45)},
        {"b": (40, 24, 3, 3)},
    ),
    "depthwise-72x33x33": (
        "Conv<pads = [2, 2, 2, 2], group = 72>(a, b)",
        {"a": (1, 72, 33, 33)},
        {"b": (72, 1, 5, 5)},
    ),
    "column-means-3001x517": ("ReduceMean<axes = [0]>(a)", {"a": (3001, 517)}, {}),
    "softmax-1500x77": ("Softmax(a)", {"a": (1500, 77)}, {}),
    "transpose-1111x777": ("Transpose(a)", {"a": (1111, 777)}, {}),
}
COMPARED = list(KERNELS)[:3]


class Kernel:
    def __init__(self, name: str, folder: Path) -> None:
        node, self.inputs, constants = KERNELS[name]
        self.folder = folder / name
        self.folder.mkdir()
        inputs = ", ".join(f"float{list(shape)} {x}" for x, shape in self.inputs.items())
        model = onnx.parser.parse_model(
            f'<ir_version: 8, opset_import: ["": 17]> main({inputs}) => (c) {{ c = {node} }}'
        )
        for constant, shape in constants.items():
            values = np.random.default_rng(0).standard_normal(shape, np.float32)
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, constant))
        self.model = self.folder / "model.onnx"
        onnx.save(model, self.model)

    def tune(self, database: str, *flags: str) -> Any:
        done = tool("tir-tune", self.model, f"--db={self.folder / database}", "--json", *flags)
        return json.loads(done.stdout)

    def compile(self, name: str, *flags: str) -> Path:
        tool("tir-compile", self.model, *flags, "-o", self.folder / name)
        return self.folder / name

    def get_gains(self, database: str) -> list[tuple[int, float]]:
        """For each schedule that was kept, the trial that found it and its speedup."""
        positions: dict[str, int] = {}
        gains = [(0, 1.0)]
        for line in (self.folder / database).read_text().splitlines():
            record = json.loads(line)
            position = positions.setdefault(record["schedule"], len(positions) + 1)
            if record["status"] == "kept":
                gains.append((position, record["speedup"]))
        return gains


def time_artifact(artifact: Path) -> float:
    report = tool("tir-run", artifact, "--benchmark", "--json", "--runs=300", "--warmup=100").stdout
    return float(json.loads(report)["median_ms"])


def time_tvm(kernel: Kernel) -> tuple[int, float]:
    """Its trials in the same time, and the milliseconds of its best."""
    sizes = map(str, [*kernel.inputs["a"], kernel.inputs["b"][1]])
    command = [str(COMPILERS_PYTHON), "-m", "benchmarks.tvm_peer", str(kernel.folder), *sizes]
    log = kernel.folder / "tvm.log"
    with log.open("w") as file:
        tuner = subprocess.Popen([*command, "tune"], stdout=file, stderr=file, process_group=0)
    try:
        while "ready" not in log.read_text() and tuner.poll() is None:
            time.sleep(0.1)
        tuner.wait(SECONDS)
        raise RowError(f"TVM ended early: {log.read_text()[-1000:]}")
    except subprocess.TimeoutExpired:
        pass
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(tuner.pid, signal.SIGKILL)
        tuner.wait()
    trials, milliseconds = tool(*command, "time").stdout.split()
    return int(trials), float(milliseconds)


def print_tuning(turns: int, folder: Path) -> None:
    kernels = {name: Kernel(name, folder) for name in KERNELS}
    tuned_ms, speedups = {}, []
    print_header("Kernel", "Trials a second", "Default, ms", "Tuned, ms", "Speedup")
    for name, kernel in kernels.items():
        report = kernel.tune("evolution.jsonl", f"--time-budget={SECONDS}s")
        default = kernel.compile("default.so")
        tuned = kernel.compile("tuned.so", f"--tuning-db={kernel.folder}/evolution.jsonl")
        times = [(time_artifact(default), time_artifact(tuned)) for _ in range(turns)]
        before, tuned_ms[name] = map(statistics.median, zip(*times, strict=True))
        is_same = default.read_bytes() == tuned.read_bytes()
        speedups.append(1 if is_same else before / tuned_ms[name])
        rate = report["total"]["trials"] / report["seconds"]
        print_cells(
            name, f"{rate:.1f}", f"{before:.4f}", f"{tuned_ms[name]:.4f}", f"{speedups[-1]:.2f}"
        )
    print_cells("Geometric mean", "", "", "", f"{statistics.geometric_mean(speedups):.2f}")

    print_header(
        "Kernel", f"Best of {RANDOM_TRIALS} at random", "Trials to match it, with the model"
    )
    for name in COMPARED:
        kernels[name].tune("random.jsonl", "--search=random", f"--trials={RANDOM_TRIALS}")
        best = kernels[name].get_gains("random.jsonl")[-1][1]
        enough = [x for x, speedup in kernels[name].get_gains("evolution.jsonl") if speedup >= best]
        print_cells(name, f"{best:.2f}", min(enough, default="never"))

    print_header("Kernel", "TVM's trials", "TVM, ms", "tir, ms", "Speed")
    for name in COMPARED:
        trials, theirs = time_tvm(kernels[name])
        print_cells(
            name, trials, f"{theirs:.4f}", f"{tuned_ms[name]:.4f}", f"{theirs / tuned_ms[name]:.2f}"
        )
