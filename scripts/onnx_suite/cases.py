"""The test models of the onnx package whose inputs and outputs tir's tools can read and write."""

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper

Array = NDArray[Any]

DATA = Path(onnx.__file__).parent / "backend/test/data"
GROUPS = ["node", "simple", "pytorch-converted", "pytorch-operator", "light"]
TYPES = {
    *(TensorProto.BOOL, TensorProto.FLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE),
    *(TensorProto.INT8, TensorProto.INT16, TensorProto.INT32, TensorProto.INT64),
    *(TensorProto.UINT8, TensorProto.UINT16, TensorProto.UINT32, TensorProto.UINT64),
}


def list_operators(graph: onnx.GraphProto) -> Iterator[str]:
    for node in graph.node:
        yield f"{node.domain}.{node.op_type}" if node.domain else node.op_type
        for attribute in node.attribute:
            yield from list_operators(attribute.g)


def read_arrays(folder: Path, prefix: str) -> list[Array]:
    count = len(list(folder.glob(f"{prefix}_*.pb")))
    paths = [folder / f"{prefix}_{i}.pb" for i in range(count)]
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    path: Path
    # With those in branches and loops.
    operators: frozenset[str]
    # The one operator of the main graph, constants aside, if it has only one.
    subject: str | None

    def read_inputs(self) -> dict[str, Array]:
        graph = onnx.load(self.path).graph
        constants = {tensor.name for tensor in graph.initializer}
        inputs = [value for value in graph.input if value.name not in constants]
        if self.group == "light":
            arrays = [make_ramp(value) for value in inputs]
        else:
            arrays = read_arrays(self.path.parent / "test_data_set_0", "input")
        return {value.name: array for value, array in zip(inputs, arrays, strict=True)}

    def read_outputs(self) -> list[Array]:
        if self.group == "light":
            return read_arrays(self.path.parent, f"{self.name}_output")
        return read_arrays(self.path.parent / "test_data_set_0", "output")


def make_ramp(value: onnx.ValueInfoProto) -> Array:
    """The input that the stored outputs of the light models belong to."""
    shape = [dim.dim_value or 1 for dim in value.type.tensor_type.shape.dim]
    count = int(np.prod(shape))
    return (np.arange(count).reshape(shape) / count).astype(np.float32)


def find_cases(patterns: Sequence[str] = ()) -> list[Case]:
    """Those whose name or group matches one of the shell patterns, or with no pattern all."""
    cases = []
    for group in GROUPS:
        for path in sorted((DATA / group).rglob("*.onnx")):
            name = path.stem if group == "light" else path.parent.name
            if patterns and not any(fnmatch.filter([name, group], p) for p in patterns):
                continue
            graph = onnx.load(path).graph
            if all(x.type.tensor_type.elem_type in TYPES for x in [*graph.input, *graph.output]):
                operators = frozenset(list_operators(graph))
                own = {node.op_type for node in graph.node}
                own = own - {"Constant"} or own
                subjects = [op for op in operators if own == {op.rpartition(".")[2]}]
                cases.append(Case(group, name, path, operators, min(subjects, default=None)))
    return cases


def group_by_operator(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """The cases that test each operator alone, or where it has none, those that use it."""
    return {
        op: [case for case in cases if case.subject == op]
        or [case for case in cases if op in case.operators]
        for op in sorted({op for case in cases for op in case.operators})
    }
