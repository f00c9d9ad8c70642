"""Functions of very many inputs, outputs, parameters and calls."""

import numpy as np
import pytest

import tir

VECTOR = "tensor<[n], f32>"
COUNT = 1100  # Python's bindings would take 1024 keywords.


@pytest.fixture(scope="module")
def negations():
    numbers = range(COUNT)
    types = ", ".join([VECTOR] * COUNT)
    text = f"""relax.func @main({", ".join(f"%x{i}: {VECTOR}" for i in numbers)})
        -> ({", ".join(f'"y{i}": {VECTOR}' for i in numbers)}) {{
      {" ".join(f"%y{i} = relax.negative %x{i} : {VECTOR}" for i in numbers)}
      relax.return {", ".join(f"%y{i}" for i in numbers)} : {types} }}"""
    return tir.load(tir.compile(tir.Text(text)))


def make_rows():
    return np.arange(COUNT * 3, dtype=np.float32).reshape(COUNT, 3)


def test_any_number_of_inputs_has_names(negations):
    x = make_rows()
    named = {f"x{i}": x[i] for i in reversed(range(COUNT))}
    np.testing.assert_array_equal(negations(**named), -x)
    np.testing.assert_array_equal(negations["main"](named.pop("x0"), **named), -x)
    with pytest.raises(tir.Error, match="there is no input 'x'"):
        negations(x=x[0], **named)


def test_outputs_may_lie_between_inputs_that_share_memory(negations):
    memory = make_rows().repeat(2, axis=0)
    expected = [-memory[i // 2 * 2] for i in range(COUNT)]
    negations["main"].run([memory[i // 2 * 2] for i in range(COUNT)], memory[1::2])
    np.testing.assert_array_equal(memory[1::2], expected)


@pytest.mark.parametrize("shift", [-2, 0, 2])
@pytest.mark.parametrize("other", ["input 'x7'", "output 'y7'"])
def test_an_overlap_is_found_among_many(negations, other, shift):
    inputs, outputs, memory = list(make_rows()), list(make_rows()), np.zeros(7, np.float32)
    (inputs if "input" in other else outputs)[7] = memory[2:5]
    outputs[900] = memory[2 + shift : 5 + shift]
    with pytest.raises(tir.Error, match=f"'y900' overlaps the {other}"):
        negations["main"].run(inputs, outputs)


def test_an_overlap_is_found_behind_a_shorter_input():
    text = """relax.func @main(%a: tensor<[9], f32>, %b: tensor<[2], f32>)
        -> ("y": tensor<[2], f32>) {
      %y = relax.negative %b : tensor<[2], f32>  relax.return %y : tensor<[2], f32> }"""
    memory = np.zeros(9, np.float32)
    with pytest.raises(tir.Error, match="'y' overlaps the input 'a'"):
        tir.load(tir.compile(tir.Text(text)))["main"].run([memory, memory[1:3]], [memory[6:8]])


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_many_layers_of_parameters_and_a_check_among_them(target, tmp_path):
    layers = 150
    rows, square = "tensor<[n, 4], f32>", "tensor<[4, 4], f32>"
    rng = np.random.default_rng(0)
    weights = [np.eye(4)[rng.permutation(4)] * rng.choice([-1, 1], 4) for _ in range(layers)]
    lines = [
        f"""%w{i} = relax.constant "w{i}" {square} = dense<{weight.tolist()}>
        %t{i} = relax.transpose %w{i} axes [1, 0] : {square}
        %v{i + 1} = relax.matmul %{"picked" if i == 100 else f"v{i}"}, %t{i} : {rows}, {square}"""
        for i, weight in enumerate(weights)
    ]
    lines.insert(100, f"%picked = relax.take %v100, %order axis 0 : {rows}, tensor<[n], i64>")
    text = f"""relax.func @main(%v0: {rows}, %order: tensor<[n], i64>) -> {rows} {{
      {" ".join(lines)}  relax.return %v{layers} : {rows} }}"""
    saved = tmp_path / "weights.safetensors"
    artifact = tir.compile(tir.Text(text), target=target, save_parameters=saved)
    module = tir.load(artifact).with_parameters(saved)

    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    expected = np.linalg.multi_dot([x[[2, 0, 1]], *(weight.T for weight in weights)])
    np.testing.assert_array_equal(module(x, np.int64([2, 0, 1])), expected)
    with pytest.raises(tir.Error, match="is given an index outside"):
        module(x, np.int64([2, 0, 3]))


@pytest.mark.parametrize("axis", [0, 1])
def test_a_concatenation_of_many_lengths(axis):
    def tensor(length):
        return f"tensor<[{', '.join(np.roll([length, '40'], axis))}], f32>"

    lengths = [f"n{i}" for i in range(14)]
    types = ", ".join(map(tensor, lengths))
    whole = tensor(" + ".join(lengths))
    text = f"""relax.func @main({", ".join(f"%x{n}: {tensor(n)}" for n in lengths)}) -> {whole} {{
      %y = relax.concat {", ".join(f"%x{n}" for n in lengths)} axis {axis} : {types}
      relax.return %y : {whole} }}"""
    rng = np.random.default_rng(0)
    parts = [rng.random(np.roll([i * 97 % 7 * 90, 40], axis), np.float32) for i in range(14)]
    module = tir.load(tir.compile(tir.Text(text)), threads=2)
    np.testing.assert_array_equal(module(*parts), np.concatenate(parts, axis))


@pytest.mark.parametrize("length", ["3", "1000", "n"])
def test_a_kernel_of_many_blocks(length):
    """Its buffers are on the stack or in the workspace, and some are read far from their blocks."""
    count, buffer = 120, f"buffer<[{length}], i32>"
    blocks = "".join(
        f"""tir.block "init{i}" spatial(i < {length}) into %v{i + 1}[i] : {buffer} {{
          %far = tir.load %v{i // 2}[i] : {buffer}  tir.yield %far : i32 }}
        tir.block "sum{i}" spatial(i < {length}) reduce(k < 3) add into %v{i + 1}[i] : {buffer} {{
          %near = tir.load %v{i}[{length} - 1 - i] : {buffer}  tir.yield %near : i32 }}"""
        for i in range(count)
    )
    text = f"""tir.func @main(%v0: {buffer}, out %v{count}: {buffer}) {{
      {" ".join(f"%v{i} = tir.alloc : {buffer}" for i in range(1, count))} {blocks} }}"""
    values = [np.arange(int(length.replace("n", "5001")), dtype=np.int32)]
    for i in range(count):
        values.append(values[i // 2] + 3 * values[i][::-1])
    module = tir.load(tir.compile(tir.Text(text)), threads=2)
    np.testing.assert_array_equal(module(values[0]), values[-1])


def test_a_scalar_and_a_size_among_many_inputs():
    count = 300
    inputs = [f"%x{i}: {VECTOR}" for i in range(count)]
    inputs.insert(100, "%by: f32")
    sums = " ".join(
        f"%s{i + 1} = relax.add %s{i}, %x{i} : {VECTOR}, {VECTOR}" for i in range(count)
    )
    text = f"""relax.func @main({", ".join(inputs)}) -> tensor<[m, n], f32> sizes(m) {{
      %t = relax.to_tensor %by : f32
      %s0 = relax.broadcast_to %t to [n] : tensor<[], f32>  {sums}
      %y = relax.broadcast_to %s{count} to [m, n] : {VECTOR}
      relax.return %y : tensor<[m, n], f32> }}"""
    x = make_rows()[:count]
    result = tir.load(tir.compile(tir.Text(text)))(*x[:100], 0.5, *x[100:], m=2)
    np.testing.assert_array_equal(result, [x.sum(0) + 0.5] * 2)


def test_errors_among_many_inputs_are_short():
    count = 300
    inputs = ", ".join(f"%x{i}: {VECTOR}" for i in range(count))
    text = f"relax.func @main({inputs}) -> {VECTOR} {{ relax.return %x0 : {VECTOR} }}"
    function = tir.load(tir.compile(tir.Text(text)))["main"]
    feed = dict(zip((param.name for param in function.inputs), make_rows(), strict=False))
    name = list(feed)[200]
    for wrong, cause in [
        (feed | {name: np.zeros(3, np.int8)}, rf"{name}: f32\[n\].*convert it to float32"),
        ({key: x for key, x in feed.items() if key != name}, f"'{name}' .* is not set"),
        (feed | {name + "\0": feed[name]}, "there is no input"),
    ]:
        with pytest.raises(tir.Error, match=cause) as error:
            function(**wrong)
        assert len(str(error.value)) < 600
    with pytest.raises(UnicodeEncodeError):
        function(**{"\ud800": 1})
    with pytest.raises(tir.Error, match="as a sequence"):
        function.run(feed)
