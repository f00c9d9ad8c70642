"""Measures how compiling grows with a graph, and how tight the models' memory plans are."""

import dataclasses
import json
import re
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import scalable
from benchmarks.export import MODELS
from benchmarks.tables import megabytes, print_cells, print_header
from benchmarks.tool import Usage, tool

# The models, with the sizes at which their plans are measured.
PLANS = {
    "resnet18": "batch=1",
    "resnet50": "",
    "densenet121": "",
    "squeezenet": "",
    "mobilenet_v2": "",
    "vit": "",
    "whisper_encoder": "",
    "minilm": "batch_size=1,sequence_length=128",
    "distilgpt2": "length=128,past=0",
}

# Each way to grow, with the smaller of its two sizes.
KINDS: dict[str, tuple[Callable[[int, Path], scalable.Arguments], int]] = {
    "Chain of operators": (scalable.chain, 2000),
    "Ladder of diamonds": (scalable.ladder, 2000),
    "Layers, with `--save-parameters`": (scalable.saved_layers, 400),
    "Inputs and outputs": (scalable.inputs_and_outputs, 300),
    "Fan-out": (scalable.fan_out, 400),
    "Distinct kernels": (scalable.distinct_kernels, 50),
    "Blocks in a kernel": (scalable.blocks_in_a_kernel, 1000),
    "Blocks that are inlined": (scalable.inlined_blocks, 1000),
    "Steps in a schedule": (scalable.steps_in_a_schedule, 1000),
    "Steps that move blocks": (scalable.steps_that_move_blocks, 1000),
}
FACTOR = 10


def print_ratios(kind: str, size: int, small: Usage, large: Usage) -> None:
    times = f"{small.seconds:.3g}", f"{large.seconds:.3g}", f"{large.seconds / small.seconds:.1f}"
    peaks = megabytes(small.peak_bytes), megabytes(large.peak_bytes)
    print_cells(kind, size, *times, *peaks, f"{large.peak_bytes / small.peak_bytes:.1f}")


def time_compiling(arguments: scalable.Arguments, artifact: Path) -> Usage:
    """In processor time, which does not depend on how well the work divides among threads."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    usage = tool("tir-compile", *arguments, "-o", artifact)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return dataclasses.replace(usage, seconds=seconds)


def time_call(artifact: Path) -> Usage:
    usage = tool("tir-run", artifact, "--benchmark", "--json", "--threads=1")
    return dataclasses.replace(usage, seconds=json.loads(usage.stdout)["min_ms"] / 1000)


def print_growing(folder: Path) -> None:
    titles = "N, s", f"{FACTOR} N, s", "Ratio", "N, peak MB", f"{FACTOR} N, peak MB", "Ratio"
    print_header("What grows", "N", *titles)
    for kind, (build, size) in KINDS.items():
        artifacts = {count: folder / f"{count}.so" for count in (size, size * FACTOR)}
        usages = (
            time_compiling(build(count, folder), artifact) for count, artifact in artifacts.items()
        )
        print_ratios(kind, size, *usages)
        if build is scalable.inputs_and_outputs:
            print_ratios(f"{kind}: a call", size, *map(time_call, artifacts.values()))


def print_plans(folder: Path) -> None:
    print_header("Model", "Sizes", "Workspace, MB", "Peak of live tensors, MB", "Ratio")
    for name, sizes in PLANS.items():
        imported, planned = folder / "model.mlir", folder / "planned.mlir"
        tool("tir-translate", "--import-onnx", MODELS / f"{name}.onnx", "-o", imported)
        tool("tir-opt", imported, "--tir-pipeline=target=cpu", "-o", planned)
        replan = f"--tir-plan-memory=measure-at={sizes}" if sizes else "--tir-plan-memory"
        report = tool("tir-opt", planned, replan, "--mlir-pass-statistics", "-o", imported).stderr
        workspace, live = (
            int(re.findall(rf"(\d+) +{statistic}", report)[0])
            for statistic in ("workspace bytes", "peak of live bytes")
        )
        cells = megabytes(workspace), megabytes(live), f"{workspace / live:.2f}"
        print_cells(name, sizes.replace(",", ", "), *cells)


def print_growth() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_plans(Path(folder))
        print_growing(Path(folder))
