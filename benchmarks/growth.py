"""Measures how compiling grows with a graph, and how tight the models' memory plans are."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from benchmarks.export import MODELS
from benchmarks.tables import megabytes, print_cells, print_header
from benchmarks.tool import tool

Nodes = list[onnx.NodeProto]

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


def chain(count: int) -> Nodes:
    """Element-wise operators, with a softmax now and then that keeps them from all fusing."""
    kinds = ["Tanh", "Add", "Neg", "Mul", "Relu", "Sub", "Softmax"]
    binary = {"Add", "Mul", "Sub"}
    return [
        helper.make_node(kind, [f"v{i}", "v0"][: 1 + (kind in binary)], [f"v{i + 1}"])
        for i in range(count)
        for kind in [kinds[i % len(kinds)]]
    ]


def ladder(count: int) -> Nodes:
    """Diamonds in a row. Inlining a value into both its readers would double the code."""
    return [
        node
        for i in range(count)
        for node in (
            helper.make_node("Tanh", [f"v{i}"], [f"left{i}"]),
            helper.make_node("Transpose", [f"v{i}"], [f"right{i}"], perm=[0, 2, 1]),
            helper.make_node("Add", [f"left{i}", f"right{i}"], [f"v{i + 1}"]),
        )
    ]


GRAPHS: dict[Callable[[int], Nodes], list[int]] = {
    chain: [5_000, 10_000, 20_000],
    ladder: [50, 100, 200, 400],
}


def print_compile_times(folder: Path) -> None:
    print_header("Graph", "Size", "Compiling, s", "Compiling, peak MB")
    for build, counts in GRAPHS.items():
        for count in counts:
            first, last = (
                helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 32, 32])
                for name in ("v0", f"v{count}")
            )
            graph = helper.make_graph(build(count), "main", [first], [last])
            onnx.save(helper.make_model(graph), folder / "graph.onnx")
            usage = tool("tir-compile", folder / "graph.onnx", "-o", folder / "graph.so")
            print_cells(build.__name__, count, f"{usage.seconds:.1f}", megabytes(usage.peak_bytes))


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
        print_compile_times(Path(folder))
