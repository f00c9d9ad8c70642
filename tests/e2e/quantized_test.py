"""Quantised products give exactly the sums that NumPy computes in 64 bits."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.e2e.graph import RAGGED
from tests.e2e.harness import Compiled

TYPES = [("u1", "i1"), ("i1", "i1"), ("u1", "u1"), ("i1", "u1")]


def draw(g, dtype, shape=()):
    """A third are extremes, whose pairs overflow the 16 bits that some instructions sum in."""
    limits = np.iinfo(dtype)
    values = g.rng.integers(limits.min, limits.max + 1, shape)
    extremes = g.rng.choice([limits.min, limits.max], shape)
    return np.where(g.rng.random(shape) < 1 / 3, extremes, values).astype(dtype)


def zero_point(g, dtype, shape=()):
    return np.full(shape, 128 * (dtype == "u1"), dtype) if g.chance(0.5) else draw(g, dtype, shape)


def run(g, body, values, folder, flags, dynamic=False):
    """`x` is an input, and each other value is one by chance."""
    feed = {name: value for name, value in values.items() if name == "x" or g.chance(0.2)}
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 19]> main() => (y) {{ {body} }}'
    )
    for name, value in values.items():
        if name not in feed:
            model.graph.initializer.append(numpy_helper.from_array(value, name))
            continue
        shape = ["n", *value.shape[1:]] if name == "x" and dynamic else value.shape
        dtype = helper.np_dtype_to_tensor_dtype(value.dtype)
        model.graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
    onnx.save(model, folder / "model.onnx")
    return Compiled(folder / "model.onnx", folder, *flags).run(feed, threads=2)[0]


def convolve(x, w, stride, pad):
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[2:], (2, 3))
    return np.einsum("nchwij,ocij->nohw", windows[:, :, ::stride, ::stride], w)


@pytest.fixture
def types(graph):
    return graph.random.choice(TYPES)


def draw_matrices(g, types):
    m, k, n = (g.random.choice([*RAGGED, 64, 200]) for _ in range(3))
    values = {"x": draw(g, types[0], (m, k)), "w": draw(g, types[1], (k, n))}
    values |= {"zx": zero_point(g, types[0]), "zw": zero_point(g, types[1], (n,))}
    return values, (values["x"].astype("i8") - values["zx"]) @ (
        values["w"].astype("i8") - values["zw"]
    )


def draw_convolution(g, types):
    pick = g.random.choice
    channels, outputs, side = pick([3, 8, 18, 32]), pick([5, 16, 40]), pick([1, 3])
    stride, pad = pick([1, 2]), pick([0, 1])
    x = draw(g, types[0], (2, channels, 9, 15))
    w = draw(g, types[1], (outputs, channels, side, side))
    zx, zw = zero_point(g, types[0]), zero_point(g, types[1], (outputs,))
    sums = convolve(x.astype("i8") - zx, w.astype("i8") - zw[:, None, None, None], stride, pad)
    attributes = f"<strides = {[stride] * 2}, pads = {[pad] * 4}>"
    return {"x": x, "w": w, "zx": zx, "zw": zw}, attributes, sums


def add_scales(g, values):
    return values | {
        "sx": np.array(0.03, "f4"),
        "sw": g.rng.uniform(0.01, 1, values["zw"].shape).astype("f4"),
    }


def assert_near(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5 * np.abs(expected).max())


def test_integer_matmul(graph, types, flags, tmp_path):
    values, sums = draw_matrices(graph, types)
    body = "y = MatMulInteger(x, w, zx, zw)"
    np.testing.assert_array_equal(
        run(graph, body, values, tmp_path, flags, graph.chance(0.5)), sums
    )


def test_integer_conv(graph, types, flags, tmp_path):
    values, attributes, sums = draw_convolution(graph, types)
    body = f"y = ConvInteger{attributes}(x, w, zx, zw)"
    np.testing.assert_array_equal(
        run(graph, body, values, tmp_path, flags, graph.chance(0.5)), sums
    )


def test_dequantized_gemm(graph, types, flags, tmp_path):
    values, sums = draw_matrices(graph, types)
    values = add_scales(graph, values) | {"w": values["w"].T.copy()}
    body = """a = DequantizeLinear(x, sx, zx)
              b = DequantizeLinear<axis = 0>(w, sw, zw)
              y = Gemm<transB = 1>(a, b)"""
    assert_near(run(graph, body, values, tmp_path, flags), sums * values["sx"] * values["sw"])


def test_dequantized_conv(graph, types, flags, tmp_path):
    values, attributes, sums = draw_convolution(graph, types)
    values = add_scales(graph, values)
    body = f"""a = DequantizeLinear(x, sx, zx)
               b = DequantizeLinear<axis = 0>(w, sw, zw)
               y = Conv{attributes}(a, b)"""
    expected = sums * values["sx"] * values["sw"][:, None, None]
    assert_near(run(graph, body, values, tmp_path, flags), expected)


@pytest.mark.parametrize("channels", [16, 300])
def test_constant_zero_points_leave_the_product_on_integers(graph, channels, tmp_path):
    values = {"x": draw(graph, "u1", (5, 64)), "w": draw(graph, "i1", (64, channels))}
    values = add_scales(graph, values | {"zx": np.uint8(7), "zw": draw(graph, "i1", channels)})
    body = "a = DequantizeLinear(x, sx, zx) b = DequantizeLinear(w, sw, zw) y = MatMul(a, b)"
    graph.chance = lambda _: False
    flags = ["--target=cpu -mcpu=x86-64", f"--dump-dir={tmp_path}/stages"]
    sums = (values["x"] - 7.0) @ (values["w"].astype("i8") - values["zw"])
    assert_near(run(graph, body, values, tmp_path, flags), sums * values["sx"] * values["sw"])
    assert any("pmadd.wd" in path.read_text() for path in tmp_path.glob("stages/*.ll"))


def test_scales_along_the_sum_stay_inside_it(graph, flags, tmp_path):
    values = {"x": draw(graph, "u1", (5, 8)), "w": draw(graph, "i1", (8, 8))}
    values |= {"sx": np.array(0.5, "f4"), "sw": graph.rng.uniform(0.01, 1, 8).astype("f4")}
    body = "a = DequantizeLinear(x, sx) b = DequantizeLinear<axis = 0>(w, sw) y = MatMul(a, b)"
    expected = values["x"] * 0.5 @ (values["w"] * values["sw"][:, None])
    assert_near(run(graph, body, values, tmp_path, flags), expected)
