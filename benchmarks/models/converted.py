"""What ONNX Runtime's tools make of a model before people ship it."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx


def quantize_classifier(form: str, source: Path, path: Path) -> None:
    """To `u8` activations and `i8` weights, in the form QDQ or QOperator."""
    from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

    images = np.random.default_rng(0).standard_normal((4, 1, 3, 224, 224), np.float32)
    feeds = ({"image": image} for image in images)
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    quantize_static(source, path, reader, QuantFormat[form], activation_type=QuantType.QUInt8)


def quantize_weights(source: Path, path: Path) -> None:
    """Activations are quantised when the model runs."""
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(source, path)


def halve(source: Path, path: Path) -> None:
    from onnxruntime.transformers.onnx_model import OnnxModel

    model = OnnxModel(onnx.load(source))
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.save_model_to_file(str(path))


def optimize(source: Path, path: Path) -> None:
    """At the highest level whose result suits any processor."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(source, options)


def fuse_transformer(source: Path, path: Path) -> None:
    from onnxruntime.transformers.optimizer import optimize_model

    optimize_model(str(source)).save_model_to_file(str(path))
