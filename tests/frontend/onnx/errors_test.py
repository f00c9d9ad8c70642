"""A call that ONNX Runtime refuses names the node once, and shows the values that clash."""

import re

import numpy as np
import onnx
import pytest

from tests.e2e.harness import Compiled, peer
from tests.frontend.onnx.import_each import parse

# The inputs, the nodes, the arguments, and the error. A tuple is the shape of a tensor of zeros.
CASES = [
    (
        "float[n, 3] x, int64[m] i",
        "y = Gather(x, i)",
        [(5, 3), [1, -7]],
        "Gather_0: is given an index outside dimension 0; the index is -7, and the size 5",
    ),
    (
        "float[n, 3] x, int64[m, 2] i",
        "y = GatherND(x, i)",
        [(5, 3), [[1, 9]]],
        "GatherND_0: is given an index outside dimension 1, whose size is 3; the index is 9",
    ),
    (
        "float[n, 3] x, int64[m, 1] i, float[m, 3] u",
        "y = ScatterND(x, i, u)",
        [(5, 3), [[5]], (1, 3)],
        "ScatterND_0: is given an index outside dimension 0; the index is 5, and the size 5",
    ),
    (
        "float[n, 3] x",
        "i = Constant<value_int = 7>() y = Gather(x, i)",
        [(5, 3)],
        "Gather_1: cannot slice [5, 3]: it takes the index 7 of dimension 0, whose size is 5",
    ),
    (
        "float[n, 3] x, int64[2] s",
        "y = Expand(x, s)",
        [(5, 3), [4, 3]],
        "Expand_0: cannot expand [5, 3] to [4, 3]: two sizes differ, and neither is 1",
    ),
    (
        "float[n, 3] x, int64[1] k",
        "y, i = TopK<axis = 0>(x, k)",
        [(5, 3), [7]],
        "TopK_0: its 'k' is 7, which exceeds dimension 0 of [5, 3]",
    ),
    (
        "float[1, 2, a, b] x, float[2, 2, 3, 3] w",
        "y = Conv(x, w)",
        [(1, 2, 1, 5), (2, 2, 3, 3)],
        "Conv_0: dimension 2 of the result has the negative size -1; the inputs are too small",
    ),
    (
        "float[n] x",
        "p = Constant<value_ints = [-2, -2]>() y = Pad(x, p)",
        [(3,)],
        "Pad_1: dimension 0 of the result has the negative size -1; the inputs are too small",
    ),
    (
        "float[n] x",
        "five = Constant<value_ints = [5]>() s = Shape(x) t = Sub(s, five) y = ConstantOfShape(t)",
        [(3,)],
        "ConstantOfShape_3: dimension 0 of the result has the negative size -2; "
        "the inputs are too small",
    ),
    (
        "float[n, c, 2] x, float[m] p",
        "y = InstanceNormalization(x, p, p)",
        [(3, 4, 2), (5,)],
        "InstanceNormalization_0: its 'scale' must have the shape [4], but has [5]",
    ),
    (
        "float[n, m] x",
        "first = Constant<value_ints = [0]>() y = Squeeze(x, first)",
        [(3, 4)],
        "Squeeze_1: cannot remove dimension 0 of [3, 4], since its size is not 1",
    ),
    (
        "float[1, c, h, w] x",
        "y = SpaceToDepth<blocksize = 2>(x)",
        [(1, 3, 3, 2)],
        "SpaceToDepth_0: the height and width of [1, 3, 3, 2] must be multiples of its "
        "'blocksize', 2",
    ),
    ("int64 a, int64 b", "y = Range(a, b, a)", [0, 2], "Range_0: its 'delta' must not be 0"),
    (
        "float[n, k] a, float[l, m] b",
        "[n17] y = MatMul(a, b)",
        [(3, 4), (5, 6)],
        "n17 (MatMul): cannot multiply [3, 4] by [5, 6]: the inner sizes 4 and 5 differ",
    ),
    # The two checks share a kernel.
    (
        "float[n] a, float[m] b",
        "k = Constant<value_ints = [4]>() c, i = TopK(a, k) d, j = TopK(b, k) y = Add(c, d)",
        [(5,), (3,)],
        "TopK_2: its 'k' is 4, which exceeds dimension 0 of [3]",
    ),
]


@pytest.mark.parametrize("flags", [[], ["--reference"]], ids=["optimized", "reference"])
@pytest.mark.parametrize(
    ("inputs", "nodes", "arguments", "error"), CASES, ids=[case[3].split(":")[0] for case in CASES]
)
def test_error(inputs, nodes, arguments, error, flags, tmp_path):
    model = parse(f"g ({inputs}) => (y) {{ {nodes} }}")
    onnx.save(model, tmp_path / "model.onnx")
    feed = {
        value.name: np.zeros(given, np.float32) if isinstance(given, tuple) else np.array(given)
        for value, given in zip(model.graph.input, arguments, strict=True)
    }
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        peer(tmp_path / "model.onnx")(feed)
    compiled = Compiled(tmp_path / "model.onnx", tmp_path, "--target=cpu", *flags)
    with pytest.raises(AssertionError, match=f"'main' failed[^:]*: {re.escape(error)}\n"):
        compiled.run(feed)
