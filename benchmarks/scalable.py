"""Inputs of the compiler that can be made at any size, each growing in one way."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# What tir-compile is given, but for its output.
Arguments = list[str | Path]

BUFFER = "buffer<[64], f32>"


def save_graph(
    folder: Path,
    nodes: list[onnx.NodeProto],
    inputs: list[str],
    outputs: list[str],
    weights: Iterable[onnx.TensorProto] = (),
    shape: Sequence[str | int] = ("n", 32, 32),
) -> Arguments:
    first, last = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in names]
        for names in (inputs, outputs)
    )
    graph = helper.make_graph(nodes, "main", first, last, list(weights))
    onnx.save(helper.make_model(graph), folder / "graph.onnx")
    return [folder / "graph.onnx"]


def chain(count: int, folder: Path) -> Arguments:
    """Element-wise operators, with a softmax now and then that keeps them from all fusing."""
    kinds = ["Tanh", "Add", "Neg", "Mul", "Relu", "Sub", "Softmax"]
    binary = {"Add", "Mul", "Sub"}
    nodes = [
        helper.make_node(kind, [f"v{i}", "v0"][: 1 + (kind in binary)], [f"v{i + 1}"])
        for i in range(count)
        for kind in [kinds[i % len(kinds)]]
    ]
    return save_graph(folder, nodes, ["v0"], [f"v{count}"])


def ladder(count: int, folder: Path) -> Arguments:
    """Diamonds in a row. Inlining a value into both its readers would double the code."""
    nodes = [
        node
        for i in range(count)
        for node in (
            helper.make_node("Tanh", [f"v{i}"], [f"left{i}"]),
            helper.make_node("Transpose", [f"v{i}"], [f"right{i}"], perm=[0, 2, 1]),
            helper.make_node("Add", [f"left{i}", f"right{i}"], [f"v{i + 1}"]),
        )
    ]
    return save_graph(folder, nodes, ["v0"], [f"v{count}"])


def make_weights(count: int, name: str, shape: list[int]) -> list[onnx.TensorProto]:
    values = np.random.default_rng(0).standard_normal([count, *shape], np.float32)
    return [
        numpy_helper.from_array(np.asarray(value), f"{name}{i}") for i, value in enumerate(values)
    ]


def saved_layers(count: int, folder: Path) -> Arguments:
    """Dense layers whose weights go to a parameter file."""
    nodes = [
        node
        for i in range(count)
        for node in (
            helper.make_node("MatMul", [f"v{i}", f"weight{i}"], [f"product{i}"]),
            helper.make_node("Add", [f"product{i}", f"bias{i}"], [f"sum{i}"]),
            helper.make_node("Relu", [f"sum{i}"], [f"v{i + 1}"]),
        )
    ]
    weights = make_weights(count, "weight", [32, 32]) + make_weights(count, "bias", [32])
    model = save_graph(folder, nodes, ["v0"], [f"v{count}"], weights)
    return [*model, f"--save-parameters={folder / 'graph.safetensors'}"]


def inputs_and_outputs(count: int, folder: Path) -> Arguments:
    """Each output is computed from an input of its own. They are small, so that caches hold all."""
    inputs, outputs = ([f"{name}{i}" for i in range(count)] for name in "xy")
    nodes = [helper.make_node("Relu", [x], [y]) for x, y in zip(inputs, outputs, strict=True)]
    return save_graph(folder, nodes, inputs, outputs, shape=["n", 8])


def fan_out(count: int, folder: Path) -> Arguments:
    """One value has that many readers, and all their results are live until they are summed."""
    nodes = [helper.make_node("Tanh", ["x"], ["shared"])]
    for i in range(count):
        nodes.append(helper.make_node("Mul", ["shared", f"scale{i}"], [f"scaled{i}"]))
        nodes.append(helper.make_node("Softmax", [f"scaled{i}"], [f"branch{i}"]))
    nodes.append(helper.make_node("Sum", [f"branch{i}" for i in range(count)], ["y"]))
    return save_graph(folder, nodes, ["x"], ["y"], make_weights(count, "scale", [32]))


def distinct_kernels(count: int, folder: Path) -> Arguments:
    """The bound of a maximum is part of its code, so no two kernels are equal."""
    nodes = [
        node
        for i in range(count)
        for node in (
            helper.make_node("Max", [f"v{i}", f"bound{i}"], [f"bounded{i}"]),
            helper.make_node("Softmax", [f"bounded{i}"], [f"v{i + 1}"]),
        )
    ]
    return save_graph(folder, nodes, ["v0"], [f"v{count}"], make_weights(count, "bound", []))


def write_difference(i: int) -> str:
    return f"""  tir.block "B{i}" spatial(i < 64) into %v{i + 1}[i] : {BUFFER} {{
    %own = tir.load %v{i}[i] : {BUFFER}
    %mirrored = tir.load %v{i}[63 - i] : {BUFFER}
    %difference = arith.subf %own, %mirrored : f32
    tir.yield %difference : f32
  }}
"""


def write_window_sum(i: int) -> str:
    """Two blocks: a fill, and a reduction."""
    return f"""  tir.block "B{i}.init" spatial(i < 64) into %v{i + 1}[i] : {BUFFER} {{
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }}
  tir.block "B{i}" spatial(i < 32) reduce(k < 32) add into %v{i + 1}[i] : {BUFFER} {{
    %element = tir.load %v{i}[i + k] : {BUFFER}
    tir.yield %element : f32
  }}
"""


def save_kernel(folder: Path, stages: list[str]) -> Arguments:
    """Stage i reads the buffer `%vi`, and writes the next."""
    allocations = "".join(f"  %v{i} = tir.alloc : {BUFFER}\n" for i in range(1, len(stages)))
    signature = f"@main(%v0: {BUFFER}, out %v{len(stages)}: {BUFFER})"
    (folder / "kernel.mlir").write_text(
        f"tir.func {signature} {{\n{allocations}{''.join(stages)}}}"
    )
    return [folder / "kernel.mlir"]


def blocks_in_a_kernel(count: int, folder: Path) -> Arguments:
    """Reductions keep the blocks apart."""
    writers = [write_difference, write_window_sum]
    return save_kernel(folder, [writers[i % 2](i) for i in range(count * 2 // 3)])


def inlined_blocks(count: int, folder: Path) -> Arguments:
    """Each block can be inlined into the next."""
    return save_kernel(folder, [write_difference(i) for i in range(count)])


def save_schedule(folder: Path, steps: Iterable[str]) -> Arguments:
    (folder / "schedule.mlir").write_text(f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op) {{
{"".join(steps)}    transform.yield
  }}
}}
""")
    return [f"--schedule={folder / 'schedule.mlir'}"]


def steps_in_a_schedule(count: int, folder: Path) -> Arguments:
    """Four steps for each block of one kernel."""
    steps = (
        f"""    %block{i} = transform.tir.find_block "B{i}"
    %loop{i} = transform.tir.tile %block{i} [i by 8]
    transform.tir.vectorize %block{i} along i by 8
    transform.tir.unroll %loop{i}
"""
        for i in range(count // 4)
    )
    return inlined_blocks(count // 4, folder) + save_schedule(folder, steps)


def steps_that_move_blocks(count: int, folder: Path) -> Arguments:
    """Ten steps merge each four blocks of one kernel into a loop with buffers of its own."""
    steps = (
        f"""    %block{i} = transform.tir.find_block "B{i}"
    %block{i + 1} = transform.tir.find_block "B{i + 1}"
    %block{i + 2} = transform.tir.find_block "B{i + 2}"
    %block{i + 3} = transform.tir.find_block "B{i + 3}"
    transform.tir.inline %block{i}
    transform.tir.reverse_inline %block{i + 2}
    %loop{i} = transform.tir.tile %block{i + 3} [i by 8]
    transform.tir.compute_at %block{i + 2}, %loop{i}
    %read{i} = transform.tir.cache_read %block{i + 2} load 0 at %loop{i}
    %store{i} = transform.tir.cache_write %block{i + 3} at %loop{i}
"""
        for i in range(0, count // 10 * 4, 4)
    )
    return inlined_blocks(count // 10 * 4, folder) + save_schedule(folder, steps)
