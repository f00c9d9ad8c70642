"""Checks a model piece by piece, where it magnifies rounding errors.

Say `y = atan2(im, re)`, and `im` is rounding noise. Two right implementations then give pi and -pi,
and all that follows differs. So the model is cut at `im` and `re`: they become further results, and
the reference goes on from tir's values of them in place of its own. Each operator is still checked,
on the same operands, and to the usual tolerance.
"""

from collections.abc import Sequence
from pathlib import Path

import onnx
import onnxruntime

from benchmarks.sides import Array, Work


def expose(source: Path, cuts: Sequence[str], path: Path) -> Path:
    """Saves the model with these tensors as its last results."""
    model = onnx.load(source)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in cuts)
    onnx.save(model, path)
    return path


def follow(work: Work, cuts: Sequence[str], actual: list[Array]) -> list[Array]:
    """ONNX Runtime's results, if the readers of each cut get its value in `actual`."""
    model, feed = onnx.load(work.model), dict(work.feed)
    for name, value in zip(cuts, actual[-len(cuts) :], strict=True):
        feed[given := f"{name}.given"] = value
        element = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
        model.graph.input.append(onnx.helper.make_tensor_value_info(given, element, value.shape))
        for node in model.graph.node:
            node.input[:] = [given if operand == name else operand for operand in node.input]
    results: list[Array] = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)
    return results
