"""What ONNX's own cases lack, against ONNX Runtime: symbolic sizes and the older opsets.

Each test compiles one model, whose results are all that its nodes name `y...`.
"""

import itertools

import numpy as np
import onnx
import pytest

from tests.e2e.harness import Compiled, check_file, tool
from tests.frontend.onnx.import_each import parse

LARGEST = 2**63 - 1


@pytest.fixture(params=[["--reference"], []], ids=["reference", "optimized"])
def check(tmp_path, request):
    def run(inputs, nodes, shapes, opset=21):
        """`shapes` holds the inputs' shapes for each run."""
        model = parse(f"g ({inputs}) => () {{ {nodes} }}", opset)
        for node in model.graph.node:
            if node.output[0].startswith("y"):
                model.graph.output.add(name=node.output[0])
        onnx.save(model, tmp_path / "model.onnx")
        rng = np.random.default_rng(0)
        feeds = [
            {
                value.name: rng.standard_normal(shape).astype(np.float32)
                for value, shape in zip(model.graph.input, run_shapes, strict=True)
            }
            for run_shapes in shapes
        ]
        check_file(tmp_path / "model.onnx", tmp_path, request.param, feeds)

    return run


def ints(**lists):
    return " ".join(
        f"{name} = Constant<value = int64[{len(values)}] {{{str(values)[1:-1]}}}>()"
        for name, values in lists.items()
    )


def test_slices_clamp(check):
    starts = [0, 2, -3, -LARGEST, LARGEST]
    # ONNX Runtime departs from the specification for the largest end with a negative step.
    ends = [0, 4, -2, -LARGEST - 1, LARGEST - 1]
    nodes = ints(axis=[0])
    for i, (start, end, step) in enumerate(itertools.product(starts, ends, [1, 3, -1, -2])):
        nodes += ints(**{f"s{i}": [start], f"e{i}": [end], f"t{i}": [step]})
        nodes += f" y{i} = Slice(x, s{i}, e{i}, axis, t{i}) "
    check("float[n] x", nodes, [[(n,)] for n in [0, 1, 2, 3, 5, 13]])


def test_bounds_from_shapes(check):
    nodes = (
        ints(zero=[0], two=[2], five=[5], minus_two=[-2], end=[LARGEST])
        + """
        n = Shape(x)
        m = Shape(other)
        half = Div(n, two)
        either_sign = Sub(m, five)
        towards_zero = Div(either_sign, minus_two)
        pads = Concat<axis = 0>(half, m)
        y0 = Slice(x, zero, m)
        y1 = Slice(x, half, end)
        y2 = Slice(x, either_sign, end)
        y3 = Slice(x, zero, towards_zero)
        y4 = Pad(x, pads)
        y5 = ConstantOfShape<value = float[1] {2}>(pads)
        y6 = Concat<axis = 0>(n, either_sign, towards_zero)
        y7 = Cast<to = 1>(m)"""
    )
    sizes = [(1, 0), (1, 1), (7, 2), (7, 8), (4, 11)]
    check("float[n] x, float[m] other", nodes, [[(n,), (m,)] for n, m in sizes])


def test_reshapes_and_gathers(check):
    nodes = (
        ints(a=[-1, 4], b=[0, -1], c=[0, 0, 2, -1], d=[-1, 2, 3], picks=[-1, 0, 0])
        + """
        y0 = Reshape(x, a)
        y1 = Reshape(x, b)
        y2 = Reshape(x, c)
        y3 = Reshape(x, d)
        y4 = Flatten<axis = -1>(x)
        y5 = Gather<axis = 1>(x, picks)
        twice = Concat<axis = 1>(x, x)
        y6 = Reshape(twice, b)"""
    )
    check("float[n, m, 12] x", nodes, [[(1, 1, 12)], [(3, 5, 12)]])


def test_reshape_to_a_computed_zero_or_minus_one(check):
    """The first size is -1, 0, 2 or 6, for an input of two rows."""
    nodes = (
        ints(one=[1], two=[2], six=[6])
        + """
        m = Shape(other)
        rows = Sub(m, one)
        at_least_two = Max(rows, two)
        half = Div(six, at_least_two)
        columns = Mul(half, two)
        shape = Concat<axis = 0>(rows, columns)
        y = Reshape(x, shape)"""
    )
    check("float[n, 6] x, float[m] other", nodes, [[(2, 6), (m,)] for m in [0, 1, 3, 7]])


def test_a_computed_zero_copies_a_size_of_an_empty_input(check):
    nodes = ints(order=[1, 0, 2]) + "s = Shape(x) t = Gather(s, order) y = Reshape(x, t)"
    shapes = [(3, 0, 0), (0, 3, 0), (0, 0, 2), (2, 3, 0), (2, 3, 4)]
    check("float[n, m, c] x", nodes, [[shape] for shape in shapes])


def test_split_rows_keep_their_sizes(tmp_path):
    """The result's sizes are plain names, at the price of a 0 that copies."""
    text = """g (float[b, l, 4] x) => (y) {
        s = Shape(x)  rows = Flatten<axis = 2>(x)  y = Reshape(rows, s)
    }"""
    onnx.save(parse(text), tmp_path / "model.onnx")
    imported = tool("tir-translate", "--import-onnx", tmp_path / "model.onnx")
    assert "to [b, l, 4]" in imported
    feeds = [{"x": zeros(b, 3, 4)} for b in [2, 0]]
    check_file(tmp_path / "model.onnx", tmp_path, [], feeds)
    error = r"Reshape_2: .* \[0, 4\] to \[0, 0, 4\]: the computed 0 in dimension 1 would copy .* 4"
    with pytest.raises(AssertionError, match=error):
        Compiled(tmp_path / "model.onnx", tmp_path).run({"x": zeros(0, 0, 4)})


@pytest.mark.parametrize("shape", [[-1, -1], [-2, 1]])
def test_reshape_to_negative_sizes_fails(shape, tmp_path):
    model = parse("g (float[n] x, int64[2] shape) => (float[a, b] y) { y = Reshape(x, shape) }")
    onnx.save(model, tmp_path / "model.onnx")
    with pytest.raises(AssertionError, match="may hold one -1, and no other negative size"):
        Compiled(tmp_path / "model.onnx", tmp_path).run({"x": np.float32([1]), "shape": shape})


def zeros(*shape):
    return np.zeros(shape, np.float32)


GROWING_ROWS = """g (float[n] x, int64 count) => (y) {
    y = Loop(count, "") <body = b (int64 i, bool go) => (bool on, row) {
        on = Identity(go)
        zero = Constant<value_ints = [0]>()
        end = Unsqueeze(i, zero)
        row = Slice(x, zero, end)
    }>
}"""
# They share one kernel.
TWINS = """g (float[m] a, float[n] b, float[p] c, float[q] d) => (y, z) {
    y = Add(a, b)  z = Add(c, d)
}"""
PICK = "g (float[n] x, int64 at) => (y) { both = SequenceConstruct(x, x) y = SequenceAt(both, at) }"


@pytest.mark.parametrize(
    ("text", "feed", "error"),
    [
        (GROWING_ROWS, {"x": zeros(5), "count": 3}, r"Loop_0: cannot stack \[1\] on \[0\]"),
        (
            TWINS,
            dict(zip("abcd", map(zeros, [2, 2, 7, 5]), strict=True)),
            r": Add_1: .* \[7\] with \[5\]",
        ),
        (
            TWINS,
            dict(zip("abcd", map(zeros, [7, 5, 2, 2]), strict=True)),
            r": Add_0: .* \[7\] with \[5\]",
        ),
        (
            """g (float[m] a, float[n] b) => (y) {
                y = Scan<num_scan_inputs = 2, body = b (float p, float q) => (float r) {
                    r = Add(p, q)
                }>(a, b)
            }""",
            {"a": zeros(3), "b": zeros(5)},
            "Scan_0: the scanned inputs differ in length: 3 and 5",
        ),
        (PICK, {"x": zeros(5), "at": 2}, "SequenceAt_1: the position 2 is out of range for .* 2"),
        (PICK, {"x": zeros(5), "at": -3}, "SequenceAt_1: the position -3 is out of range"),
        (
            "g (float[n] x, int64[2] parts) => (y, z) { y, z = Split(x, parts) }",
            {"x": zeros(5), "parts": [2, 4]},
            r"Split_0: cannot split a size of 5 into \[2, 4\]",
        ),
        (
            "g (float[n] x) => (a, b, c, d) { a, b, c, d = Split<num_outputs = 4>(x) }",
            {"x": zeros(5)},
            r"Split_0: cannot split a size of 5 into \[2, 2, 2, 0\]",
        ),
        (
            "g (float[n, m] x) => (y) { s = Constant<value_ints = [-1, 4]>() y = Reshape(x, s) }",
            {"x": zeros(5, 3)},
            r"Reshape_1: no size fits its -1: \[5, 3\] has 15 elements, which is no multiple of 4",
        ),
        (
            "g (float[n, m] x, int64[2] s) => (y) { y = Reshape(x, s) }",
            {"x": zeros(5, 3), "s": [-1, 4]},
            r"Reshape_0: no size fits its -1: \[5, 3\] has 15 elements, which is no multiple of 4",
        ),
    ],
)
def test_errors_name_the_node_and_the_sizes(text, feed, error, tmp_path):
    onnx.save(parse(text), tmp_path / "model.onnx")
    compiled = Compiled(tmp_path / "model.onnx", tmp_path)
    with pytest.raises(AssertionError, match=error):
        compiled.run(feed, len(parse(text).graph.output))


@pytest.mark.parametrize("name", ["*", "?", " ", "dynamic", "Unknown"])
def test_names_that_mean_any_size(name, tmp_path):
    model = parse("g (float[a, b] x) => (float[b, a] y) { y = Transpose(x) }")
    for dimension in model.graph.input[0].type.tensor_type.shape.dim:
        dimension.dim_param = name
    onnx.save(model, tmp_path / "model.onnx")
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    check_file(tmp_path / "model.onnx", tmp_path, [], [{"x": x}])


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_align_corners_with_a_scale_that_is_not_whole(check, mode):
    nodes = f"""
        scales = Constant<value_floats = [1.0, 1.0, 1.5, 0.75]>()
        y = Resize<mode = "{mode}", coordinate_transformation_mode = "align_corners">(x, "", scales)
        """
    check("float[1, 2, h, w] x", nodes, [[(1, 2, h, w)] for h, w in [(4, 8), (5, 7), (11, 3)]])


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_align_corners_with_scales_that_are_inputs(mode, tmp_path):
    text = f"""g (float[1, 2, h, w] x, float[4] scales) => (y) {{
        y = Resize<mode = "{mode}", coordinate_transformation_mode = "align_corners">(x, "", scales)
    }}"""
    onnx.save(parse(text), tmp_path / "model.onnx")
    x = np.random.default_rng(0).standard_normal((1, 2, 5, 7), np.float32)
    feeds = [{"x": x, "scales": np.float32([1, 1, h, w])} for h, w in [(1.5, 0.6), (0.8, 2)]]
    check_file(tmp_path / "model.onnx", tmp_path, [], feeds)


def test_expand_broadcasts_both_ways(check):
    shapes = [[(1, 3), (5, 1)], [(5, 3), (1, 1)], [(4, 3), (4, 3)]]
    check("float[n, 3] x, float[p, q] other", "s = Shape(other) y = Expand(x, s)", shapes)


def test_concat_of_many_clamped_lengths(check):
    """As after the top boxes of each class of a detector."""
    parts = [f"part{i}" for i in range(6)]
    nodes = ints(zero=[0], three=[3])
    nodes += "".join(f" {part} = Slice(x{i}, zero, three) " for i, part in enumerate(parts))
    nodes += f"y = Concat<axis = 0>({', '.join(parts)})"
    inputs = ", ".join(f"float[n{i}] x{i}" for i in range(6))
    check(inputs, nodes, [[(n,) for n in lengths] for lengths in [range(6), [7, 0, 3, 9, 1, 2]]])


@pytest.mark.parametrize("count", [15, 70])
def test_concat_of_many_widths(check, count):
    """Some parts have a fixed width, a batch of another name, or a size that is a formula."""
    widths = [i % 12 * 7 for i in range(count)]
    shapes = ["other, 3, 0", *(f"b, 3, n{width}" if width else "b, 3, 0" for width in widths[1:])]
    shapes[2], shapes[3] = "b, 3, 14", "other, c, n21"
    inputs = ", ".join(f"float[{shape}] x{i}" for i, shape in enumerate(shapes))
    nodes = ints(one=[1], end=[LARGEST], axis=[2], step=[2])
    nodes += " odd = Slice(x1, one, end, axis, step) "
    nodes += f"all = Concat<axis = 2>(odd, {', '.join(f'x{i}' for i in range(count))}) y = Neg(all)"
    check(inputs, nodes, [[(b, 3, width) for width in widths] for b in [1, 19]])


def test_same_padding(check):
    nodes = ""
    for i, (mode, stride) in enumerate(itertools.product(["UPPER", "LOWER"], [1, 2, 3])):
        same = f'auto_pad = "SAME_{mode}", strides = [{stride}, 2], kernel_shape = [3, 2]'
        nodes += f"""
            y_conv{i} = Conv<{same}>(x, w)
            y_max{i} = MaxPool<{same}>(x)
            y_mean{i} = AveragePool<{same}>(x)
            y_padded{i} = AveragePool<{same}, count_include_pad = 1>(x)
            y_again{i} = Conv<{same}>(y_conv{i}, w)"""
    shapes = [[(2, 2, h, w), (2, 2, 3, 2)] for h, w in [(1, 1), (6, 7), (7, 4), (8, 9)]]
    check("float[n, 2, h, v] x, float[2, 2, 3, 2] w", nodes, shapes)


def test_opset_7(check):
    nodes = """
        y0 = Softmax(x)
        y1 = LogSoftmax<axis = 0>(x)
        y2 = Clip<min = -0.5>(x)
        y3 = Slice<starts = [1, -3], ends = [9, -1], axes = [1, 2]>(x)
        y4 = Pad<pads = [0, 1, -1, 1, 0, 2], value = 1.5>(x)
        y5 = Unsqueeze<axes = [4, 0]>(x)
        y6 = Squeeze<axes = [0]>(y5)
        y7 = ReduceSum<axes = [2], keepdims = 0>(x)
        y8 = Dropout<ratio = 0.3>(x)
        variance = Abs(p)
        y9 = BatchNormalization<spatial = 0>(x, p, p, p, variance)"""
    check("float[n, 3, 4] x, float[3, 4] p", nodes, [[(n, 3, 4), (3, 4)] for n in [1, 5]], opset=7)


def test_legacy_export_of_pad(check):
    """PyTorch's TorchScript exporter reorders the pads with operators."""
    nodes = (
        ints(given=[1, 2], two=[2], pairs=[-1, 2], last=[-1], end=[-LARGEST], zero=[0])
        + """
        rest = ConstantOfShape<value = int64[1] {0}>(two)
        all = Concat<axis = 0>(given, rest)
        table = Reshape(all, pairs)
        flipped = Slice(table, last, end, zero, last)
        columns = Transpose<perm = [1, 0]>(flipped)
        flat = Reshape(columns, last)
        pads = Cast<to = 7>(flat)
        y = Pad(x, pads)"""
    )
    check("float[n, 3] x", nodes, [[(2, 3)]])
