"""Writes model.onnx, a small classifier, with an input x.npy and ONNX Runtime's result y.npy."""

import numpy as np
import onnx
import onnxruntime

TEXT = """
<ir_version: 8, opset_import: ["": 17]>
classifier (float[n, 3, 12, 12] x) => (float[n, 10] y) {
  features = Conv <pads = [1, 1, 1, 1]> (x, filters)
  pooled = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (features)
  flat = Flatten (pooled)
  first = Gemm (flat, w1, b1)
  hidden = Relu (first)
  second = Gemm (hidden, w2, b2)
  logits = Relu (second)
  y = Softmax (logits)
}
"""
WEIGHTS = {"filters": [4, 3, 3, 3], "w1": [144, 32], "b1": [32], "w2": [32, 10], "b2": [10]}

random = np.random.default_rng(0)
model = onnx.parser.parse_model(TEXT)
for name, shape in WEIGHTS.items():
    values = random.normal(0, 0.2, shape).astype(np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
onnx.save(model, "model.onnx")

x = random.standard_normal((5, 3, 12, 12), np.float32)
np.save("x.npy", x)
np.save("y.npy", onnxruntime.InferenceSession("model.onnx").run(None, {"x": x})[0])
