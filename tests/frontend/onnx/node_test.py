"""ONNX's own test cases of the supported operators: each is right, or refused for a known reason.

The cases of one opset are compiled together as one model.
"""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.e2e.harness import Compiled

DATA = Path(onnx.__file__).parent / "backend/test/data/node"

# The inputs after the first of these must be known at compile time.
TAKE_CONSTANTS = {
    *("Dropout", "Expand", "Gather", "Pad", "Reshape", "Slice", "Squeeze", "Unsqueeze"),
    *("ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum"),
}
SUPPORTED = TAKE_CONSTANTS | {
    *("Abs", "Add", "AveragePool", "BatchNormalization", "Cast", "Clip", "Concat", "Constant"),
    *("ConstantOfShape", "Conv", "Div", "Erf", "Exp", "Flatten", "Gelu", "Gemm", "Identity"),
    *("GlobalAveragePool", "GlobalMaxPool", "LeakyRelu", "Log", "LogSoftmax", "MatMul", "Max"),
    *("MaxPool", "Min", "Mul", "Neg", "Pow", "Relu", "Shape", "Sigmoid", "Softmax", "Sqrt"),
    *("Sub", "Sum", "Tanh", "Transpose"),
}
REFUSALS = re.compile(
    "unsupported element type (bool|uint|int[24];|b?float[0-9]|string)"
    "|only tensors are supported"
    "|training mode is not supported"
    "|only the first output is supported"
    "|the mode '(edge|reflect|wrap)' is not supported"
    "|the model has opset [1-6],"
)


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    feed: dict
    expected: list


def load_tensors(folder, prefix):
    return [onnx.load_tensor(path) for path in sorted(folder.glob(f"test_data_set_0/{prefix}_*"))]


def load_case(folder):
    model = onnx.load(folder / "model.onnx")
    graph = model.graph
    if any(node.op_type not in SUPPORTED for node in graph.node):
        return None
    if not all(value.type.HasField("tensor_type") for value in graph.input):
        return Case(folder.name, model, {}, [])

    constants = {x for n in graph.node if n.op_type in TAKE_CONSTANTS for x in n.input[1:]}
    constants |= {n.input[0] for n in graph.node if n.op_type == "ConstantOfShape"}
    constants.add("shape")  # Functions that are expanded compute their pads and bounds from it.
    feed = {}
    for value, tensor in zip(graph.input, load_tensors(folder, "input"), strict=True):
        tensor.name = value.name
        if value.name in constants:
            graph.initializer.append(tensor)
        else:
            feed[value.name] = numpy_helper.to_array(tensor)
    expected = [numpy_helper.to_array(tensor) for tensor in load_tensors(folder, "output")]
    return Case(folder.name, model, feed, expected)


def merge(cases):
    graph = onnx.GraphProto(name="cases")
    for case in cases:
        graph.MergeFrom(onnx.compose.add_prefix_graph(case.model.graph, f"{case.name}/"))
    return helper.make_model(graph, opset_imports=cases[0].model.opset_import)


@pytest.fixture(scope="module")
def cases():
    return [case for case in map(load_case, sorted(DATA.iterdir())) if case]


@pytest.fixture(scope="module")
def refusals(cases, tmp_path_factory):
    """The error of each case that the importer refuses."""
    path = tmp_path_factory.mktemp("import") / "model.onnx"
    errors = {}
    for case in cases:
        onnx.save(case.model, path)
        command = ["tir-translate", "--import-onnx", path, "-o", path.with_suffix(".mlir")]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            errors[case.name] = done.stderr
    return errors


def test_refusals_are_of_known_kinds(refusals):
    assert {name: error for name, error in refusals.items() if not REFUSALS.search(error)} == {}


def test_each_operator_has_a_case(cases, refusals):
    imported = [case for case in cases if case.name not in refusals]
    assert {node.op_type for case in imported for node in case.model.graph.node} == SUPPORTED


def find_difference(actual, expected):
    """By the tolerance of ONNX's test runner, and exactly for integers."""
    try:
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-7, strict=True)
        else:
            np.testing.assert_array_equal(actual, expected, strict=True)
    except AssertionError as difference:
        return str(difference)
    return None


@pytest.mark.parametrize("flags", [["--reference"], []], ids=["reference", "optimized"])
def test_results(cases, refusals, flags, tmp_path):
    by_opset = defaultdict(list)
    for case in cases:
        if case.name not in refusals:
            by_opset[case.model.opset_import[0].version].append(case)

    wrong = []
    for group in by_opset.values():
        onnx.save(merge(group), tmp_path / "model.onnx")
        feed = {f"{case.name}/{name}": x for case in group for name, x in case.feed.items()}
        expected = [(case.name, y) for case in group for y in case.expected]
        results = Compiled(tmp_path / "model.onnx", tmp_path, *flags).run(feed, len(expected))
        for actual, (name, y) in zip(results, expected, strict=True):
            if difference := find_difference(actual, y):
                wrong.append(f"{name}: {difference}")
    assert not wrong, "\n".join(wrong)
