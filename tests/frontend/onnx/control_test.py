"""Branches, loops, functions and shapes that depend on data agree with ONNX Runtime."""

import numpy as np
import onnx
import pytest

from tests.e2e.harness import check_file

HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1]>'
LOCAL = '<domain: "local", opset_import: ["": 21, "local": 1]>'

# Each takes `float[n, 3] x`, and names its results.
GRAPHS = {
    "branch_on_a_size": """(float[a, 3] y) {
        rows = Shape<end = 1>(x)  two = Constant<value_ints = [2]>()  many = Greater(rows, two)
        y = If(many) <then_branch = t () => (float[a, 3] r) { r = Concat<axis = 0>(x, x) },
                      else_branch = e () => (float[a, 3] r) { r = Neg(x) }> }""",
    "nested_branches_on_data": """(float[a, b] y) {
        zero = Constant<value_float = 0.0>()  total = ReduceSum<keepdims = 0>(x)
        up = Greater(total, zero)  down = Less(total, zero)
        z = If(up) <then_branch = t () => (float[a, b] r) { r = Transpose(x) },
          else_branch = e () => (float[a, b] r) {
            r = If(down) <then_branch = tt () => (float[a, b] s) { s = Exp(x) },
                          else_branch = ee () => (float[a, b] s) { s = Concat<axis = 1>(x, x) }> }>
        y = Tanh(z) }""",
    "loop_over_rows": """(float[3] y, float[a, 3] all) {
        size = Shape<end = 1>(x)  count = Squeeze(size)
        start = Constant<value_floats = [1.0, 2.0, 3.0]>()
        y, all = Loop(count, "", start) <body = b (int64 i, bool c, float[3] sum)
            => (bool d, float[3] next, float[3] out) {
          d = Identity(c)  row = Gather(x, i)  next = Add(sum, row)  out = Mul(next, row) }> }""",
    "loop_that_grows_until_data_stops_it": """(float[a, 3] y) {
        most = Constant<value_int = 4>()  go = Constant<value = bool {1}>()
        limit = Constant<value_float = 30.0>()
        y = Loop(most, go, x) <body = b (int64 i, bool c, float[k, 3] v)
            => (bool d, float[j, 3] w) {
          e = Abs(v)  w = Concat<axis = 0>(v, e)  s = ReduceL1<keepdims = 0>(w)
          d = Less(s, limit) }> }""",
    "scan_backwards": """(float[3] y, float[3, a] all) {
        one = Constant<value = float[1, 3] {1, 2, 3}>()  rows = Concat<axis = 0>(x, one)
        start = Constant<value_floats = [0.0, 0.0, 1.0]>()
        y, all = Scan(start, rows) <num_scan_inputs = 1, scan_input_directions = [1],
            scan_output_axes = [1],
            body = b (float[3] h, float[3] row) => (float[3] g, float[3] o) {
          s = Add(h, row)  g = Tanh(s)  o = Identity(s) }> }""",
    "functions_with_attributes": f"""(float[a, 3] y) {{
        a = local.twice<slope = 0.3>(x)  y = local.leak(a) }}
        {LOCAL} leak <slope: float = 0.5> (v) => (w) {{ w = LeakyRelu<alpha: float = @slope>(v) }}
        {LOCAL} twice <slope> (v) => (w) {{
          a = local.leak<slope: float = @slope>(v)  w = local.leak<slope: float = @slope>(a) }}""",
    "rows_chosen_by_data": """(float[a, 3] y, float[b] z, int64[2, c] at) {
        zero = Constant<value_float = 0.0>()  first = Constant<value_int = 0>()
        column = Gather<axis = 1>(x, first)  keep = Greater(column, zero)
        rows = Compress<axis = 0>(x, keep)  y = Softmax(rows)
        r = Round(x)  z = Unique(r)  at = NonZero(r) }""",
    "top_as_many_as_data_says": """(float[a] y) {
        zero = Constant<value_float = 0.0>()  flat = Constant<value_ints = [-1]>()
        one = Constant<value_floats = [0.125]>()  most = Reshape(x, flat)
        all = Concat<axis = 0>(most, one)  up = Greater(all, zero)  ones = Cast<to = 7>(up)
        k = ReduceSum(ones)  best, where = TopK(all, k)  y = Log(best) }""",
    "sequence_of_columns": """(float[a, 4] y) {
        parts = SplitToSequence<axis = 1>(x)  last = Constant<value_int = -1>()
        column = SequenceAt(parts, last)  e = Exp(column)  more = SequenceInsert(parts, e)
        y = ConcatFromSequence<axis = 1>(more) }""",
    "squeeze_of_a_dynamic_size": """(float[a] y) {
        rows = Shape<end = 1>(x)  one = Constant<value_ints = [1]>()  single = Equal(rows, one)
        first = Constant<value_ints = [0]>()  flat = Constant<value_ints = [-1]>()
        s = If(single) <then_branch = t () => (float[3] r) { r = Squeeze(x, first) },
                        else_branch = e () => (float[a, 3] r) { r = Identity(x) }>
        soft = Softmax<axis = 0>(s)  y = Reshape(soft, flat) }""",
    "squeeze_inside_a_branch": """(float[a] y) {
        rows = Shape<end = 1>(x)  one = Constant<value_ints = [1]>()  single = Equal(rows, one)
        first = Constant<value_ints = [0]>()  flat = Constant<value_ints = [-1]>()
        zero = Constant<value_float = 0.0>()  total = ReduceSum<keepdims = 0>(x)
        up = Greater(total, zero)
        s = If(up) <then_branch = t () => (u) {
            q = If(single) <then_branch = tt () => (float[3] r) { r = Squeeze(x, first) },
                            else_branch = te () => (float[a, 3] r) { r = Identity(x) }>
            u = Exp(q) },
          else_branch = e () => (float[a, 3] u) { u = Neg(x) }>
        soft = Softmax<axis = 0>(s)  y = Reshape(soft, flat) }""",
    "squeeze_inside_a_function": f"""(float[a] y) {{
        flat = Constant<value_ints = [-1]>()
        s = local.squeeze(x)  soft = Softmax<axis = 0>(s)  y = Reshape(soft, flat) }}
        {LOCAL} squeeze (v) => (w) {{
          rows = Shape<end = 1>(v)  one = Constant<value_ints = [1]>()  single = Equal(rows, one)
          first = Constant<value_ints = [0]>()
          w = If(single) <then_branch = t () => (r) {{ r = Squeeze(v, first) }},
                          else_branch = e () => (r) {{ r = Identity(v) }}> }}""",
    "stack_of_sliding_windows": """(float[a, b, 3] y) {
        edge = Constant<value = float[2, 3] {1, 2, 3, 4, 5, 6}>()  all = Concat<axis = 0>(x, edge)
        size = Shape<end = 1>(all)  one = Constant<value_ints = [1]>()
        two = Constant<value_ints = [2]>()  fewer = Sub(size, one)  count = Squeeze(fewer)
        first = Constant<value_ints = [0]>()
        y = Loop(count, "") <body = b (int64 i, bool c) => (bool d, float[k, 3] window) {
          d = Identity(c)  from = Unsqueeze(i, first)  to = Add(from, two)
          window = Slice(all, from, to, first) }> }""",
    "stack_of_a_state_that_broadcasts": """(float[a, 3] y, float[4, b, 3] all) {
        count = Constant<value_int = 4>()  start = Constant<value = float[1, 3] {1, 2, 3}>()
        y, all = Loop(count, "", start) <body = b (int64 i, bool c, float[k, 3] h)
            => (bool d, float[j, 3] next, float[j, 3] out) {
          d = Identity(c)  sum = Add(h, x)  next = Tanh(sum)  out = Neg(next) }> }""",
    "bounds_whose_number_data_decides": """(float[a, b] y) {
        zero = Constant<value_float = 0.0>()  total = ReduceSum<keepdims = 0>(x)
        up = Greater(total, zero)  yes = Constant<value = bool[1] {1}>()
        first = Constant<value_ints = [0]>()  maybe = Unsqueeze(up, first)
        keep = Concat<axis = 0>(yes, maybe)
        all_starts = Constant<value_ints = [1, -2]>()  all_ends = Constant<value_ints = [5, 3]>()
        starts = Compress(all_starts, keep)  ends = Compress(all_ends, keep)
        y = Slice(x, starts, ends) }""",
    "sequence_that_a_loop_appends_to": """(float[a, 3] y, float[b, 3] z, float[3] last,
        float[l, 3] longest) {
        size = Shape<end = 1>(x)  count = Squeeze(size)  zero = Constant<value_int = 0>()
        go = Greater(count, zero)  head = Constant<value_floats = [1.0, 2.0, 3.0]>()
        first = Constant<value_ints = [0]>()  one = Constant<value_ints = [1]>()
        line = Unsqueeze(head, first)  few = SequenceConstruct(head)  flat = SequenceConstruct(line)
        rows, parts = Loop(count, go, few, flat) <body = b (int64 i, bool c, seq(float[3]) s,
            seq(float[k, 3]) t) => (bool d, seq(float[3]) u, seq(float[k, 3]) v) {
          d = Identity(c)  row = Gather(x, i)  u = SequenceInsert(s, row)
          at = Unsqueeze(i, first)  to = Add(at, one)  prefix = Slice(x, first, to, first)
          v = SequenceInsert(t, prefix) }>
        y = ConcatFromSequence<axis = 0, new_axis = 1>(rows)
        z = ConcatFromSequence<axis = 0>(parts)
        end = Constant<value_int = -1>()  last = SequenceAt(rows, end)
        longest = SequenceAt(parts, end) }""",
    "sequence_that_may_gain_nothing": """(float[a, 3] y, float[b, 2, 3] z) {
        size = Shape<end = 1>(x)  count = Squeeze(size)  first = Constant<value_ints = [0]>()
        head = Constant<value = float[2, 3] {1, 2, 3, 4, 5, 6}>()  few = SequenceConstruct(head)
        all = Concat<axis = 0>(x, head)  two = Constant<value_ints = [2]>()
        parts = Loop(count, "", few) <body = b (int64 i, bool c, seq(float[k, 3]) s)
            => (bool d, seq(float[k, 3]) t) {
          d = Identity(c)  from = Unsqueeze(i, first)  to = Add(from, two)
          window = Slice(all, from, to, first)  t = SequenceInsert(s, window) }>
        y = ConcatFromSequence<axis = 0>(parts)
        z = ConcatFromSequence<axis = 0, new_axis = 1>(parts) }""",
    "insert_and_erase_after_a_loop": """(float[a, 3] y, float[b, 3] z, float[c, 3] w,
        float[d, 3] picked) {
        size = Shape<end = 1>(x)  count = Squeeze(size)  first = Constant<value_ints = [0]>()
        one = Constant<value_ints = [1]>()  none = SequenceEmpty()
        parts = Loop(count, "", none) <body = b (int64 i, bool c, seq(float[k, 3]) s)
            => (bool d, seq(float[k, 3]) t) {
          d = Identity(c)  at = Unsqueeze(i, first)  to = Add(at, one)
          prefix = Slice(x, first, to, first)  t = SequenceInsert(s, prefix) }>
        head = Constant<value = float[2, 3] {1, 2, 3, 4, 5, 6}>()  other = Neg(head)
        zero = Constant<value_int = 0>()  end = Constant<value_int = -1>()
        two = Constant<value_int = 2>()  half = Div(count, two)
        front = SequenceInsert(parts, head, zero)  late = SequenceInsert(front, other, end)
        middle = SequenceInsert(late, other, half)
        fewer = SequenceErase(middle, two)  fewest = SequenceErase(fewer)
        y = ConcatFromSequence<axis = 0>(front)  z = ConcatFromSequence<axis = 0>(middle)
        w = ConcatFromSequence<axis = 0>(fewest)  picked = SequenceAt(late, half) }""",
}


@pytest.mark.parametrize("level", ["-O2", "--reference"])
@pytest.mark.parametrize("name", GRAPHS)
def test_graph(name, level, tmp_path):
    model = tmp_path / "model.onnx"
    onnx.save(onnx.parser.parse_model(f"{HEADER} g (float[n, 3] x) => {GRAPHS[name]}"), model)
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal((rows, 3), np.float32) for rows in (0, 1, 2, 7, 130)]
    check_file(model, tmp_path, [level], [{"x": sign * x} for x in inputs for sign in (1, -1)])
