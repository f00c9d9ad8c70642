"""ONNX's backend interface, for its test runner and for programs that are written against it."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.backend.base import Backend, BackendRep, namedtupledict

import tir
from tir import _runtime

DEVICES = ("CPU", "CUDA")


def _find_target(kind: str, number: str) -> str:
    return "cpu" if kind == "CPU" else f"cuda -arch={_runtime._find_cuda_architecture(number)}"


@functools.cache
def _results_type(names: tuple[str, ...]) -> Any:
    """No pickle can name such a class."""
    kind: Any = namedtupledict("Outputs", names)
    kind.__reduce__ = lambda self: (_name_results, (names, tuple(self)))
    return kind


def _name_results(names: tuple[str, ...], values: tuple[Any, ...]) -> tuple[Any, ...]:
    kind: type[tuple[Any, ...]] = _results_type(names)
    return tuple.__new__(kind, values)


class TirRep(BackendRep):
    """A model that may need the values of some inputs, such as axes, in order to be compiled.

    It is compiled again whenever those change.
    """

    def __init__(self, model: onnx.ModelProto, target: str, device: str) -> None:
        self._model, self._target, self._device = model, target, device
        constants = {tensor.name for tensor in model.graph.initializer}
        self._names = [value.name for value in model.graph.input if value.name not in constants]
        self._results = tuple(value.name for value in model.graph.output)
        self._bound: list[str] = []
        self._compiled: tuple[object, tir.Function] | None = None
        try:
            self._find_function({})
        except tir.Error as error:
            if not self._bind_more(error):
                raise

    def _bind_more(self, error: tir.Error) -> bool:
        asked = re.findall(r"--bind=(.+?)=FILE", str(error))
        wanted = [name for name in self._names if name in asked and name not in self._bound]
        self._bound += wanted
        return bool(wanted)

    def _find_function(self, arrays: Mapping[str, NDArray[Any]]) -> tir.Function:
        bind = {name: arrays[name] for name in self._bound}
        key = [(x.dtype, x.shape, x.tobytes()) for x in bind.values()]
        compiled = self._compiled
        if not compiled or compiled[0] != key:
            artifact = tir.compile(self._model, target=self._target, bind=bind)
            compiled = self._compiled = key, tir.load(artifact, device=self._device)["main"]
        return compiled[1]

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a sequence of arrays, a mapping from their names, or a lone array."""
        if not isinstance(inputs, Mapping):
            values = [inputs] if isinstance(inputs, np.ndarray) else list(inputs)
            if len(values) != len(self._names):
                raise tir.Error(
                    f"the model takes {self._names}, but was given {len(values)} inputs"
                )
            inputs = dict(zip(self._names, values, strict=True))
        if set(inputs) != set(self._names):
            raise tir.Error(f"the model takes {self._names}, but was given {list(inputs)}")
        arrays = {name: np.asarray(value, order="C") for name, value in inputs.items()}
        while True:
            try:
                function = self._find_function(arrays)
                break
            except tir.Error as error:
                if not self._bind_more(error):
                    raise
        return _name_results(self._results, function.run([arrays[x.name] for x in function.inputs]))


class TirBackend(Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Whether this machine can run models on "CPU", "CUDA" or "CUDA:N"."""
        kind, _, number = device.partition(":")
        if kind != "CUDA":
            return kind == "CPU"
        probe = tir.Text(
            "relax.func @main(%x: tensor<[1], f32>) -> tensor<[1], f32> {"
            " %y = relax.relu %x : tensor<[1], f32>  relax.return %y : tensor<[1], f32> }"
        )
        try:
            artifact = tir.compile(probe, target=_find_target(kind, number))
            return bool(tir.load(artifact, device=number).functions)
        except tir.Error:
            return False

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> TirRep:
        """`target=SPEC` replaces the target, which for CUDA is the device's own architecture."""
        kind, _, number = device.partition(":")
        if kind not in DEVICES:
            raise tir.Error(f"unknown device '{device}'; choose from: {', '.join(DEVICES)}")
        return TirRep(model, kwargs.get("target") or _find_target(kind, number), number)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """`opset_version` is by default the latest."""
        arrays = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        declared = [
            onnx.helper.make_tensor_value_info(
                name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            )
            for name, array in arrays.items()
        ]
        results = [onnx.helper.make_empty_tensor_value_info(name) for name in node.output if name]
        version = kwargs.get("opset_version", onnx.defs.onnx_opset_version())
        model = onnx.helper.make_model(
            onnx.helper.make_graph([node], "node", declared, results),
            opset_imports=[onnx.helper.make_opsetid("", version)],
        )
        return cls.prepare(model, device, **kwargs).run(arrays)


is_compatible = TirBackend.is_compatible
prepare = TirBackend.prepare
run_model = TirBackend.run_model
run_node = TirBackend.run_node
supports_device = TirBackend.supports_device
