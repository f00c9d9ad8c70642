"""Models that go beyond what a device gives at once: shared memory, arguments and buffers."""

import re

import numpy as np
import pytest

from benchmarks.gpu.program import Program, ToolError, call, make_inputs, tool


def build(text, target, folder):
    (folder / "model.mlir").write_text(text)
    tool("tir-compile", folder / "model.mlir", f"--target={target}", "-o", folder / "model.so")
    return folder / "model.so"


def read_code(artifact):
    return re.search(rb"(\.version \d|#pragma OPENCL)[^\0]*", artifact.read_bytes())[0].decode()


def pass_through_shared(sizes):
    """Reverses a row once for each shared buffer, of which it uses the last 64 elements."""
    row = "buffer<[n, 64], f32>"
    lines = [
        f"tir.func @main(%x: {row}, out %y: {row}) {{",
        'tir.for parallel g < n attributes {tir.bind = "block.x"} {',
        *(f"%s{k} = tir.alloc in shared : buffer<[{size}], f32>" for k, size in enumerate(sizes)),
    ]
    places = [f"%s{k}[{size - 64} + INDEX] : buffer<[{size}], f32>" for k, size in enumerate(sizes)]
    sources, targets = [f"%x[g, INDEX] : {row}", *places], [*places, f"%y[g, INDEX] : {row}"]
    for k, (source, target) in enumerate(zip(sources, targets, strict=True)):
        # The last block also reads the first buffer, which shows that nothing has overwritten it.
        other = places[0] if k == len(sizes) else source
        lines += [
            'tir.for parallel t < 64 attributes {tir.bind = "thread.x"} {',
            f'tir.block "step{k}" into {target.replace("INDEX", "t")} {{',
            f"%a = tir.load {source.replace('INDEX', '63 - t')}",
            f"%b = tir.load {other.replace('INDEX', '63 - t')}",
            "%sum = arith.addf %a, %b : f32  tir.yield %sum : f32 } }",
        ]
    return "\n".join([*lines, "} }"])


def test_shared_memory_above_48_kb(tmp_path):
    artifact = build(pass_through_shared([64, 30_000, 20_001]), "cuda -arch=sm_90a", tmp_path)
    x = np.arange(128, dtype=np.float32).reshape(2, 64)
    np.testing.assert_array_equal(call(["tir-run", artifact], [x], tmp_path), 10 * x)
    assert re.findall(r"\.shared \.align.*", read_code(artifact)) == [
        ".shared .align 1024 .b8 tir_shared[];"
    ]


def test_a_device_with_less_shared_memory(tmp_path, monkeypatch):
    text = pass_through_shared([64, 15_000, 15_000])
    with pytest.raises(ToolError, match=r"but the target allows 101376"):
        build(text, "cuda", tmp_path)
    artifact = build(text, "cuda -shared-bytes=166912", tmp_path)
    x = [np.ones((1, 64), np.float32)]
    monkeypatch.setenv("SIMULATED_DEVICES", "80")
    call(["tir-run", artifact], x, tmp_path)
    monkeypatch.setenv("SIMULATED_DEVICES", "86")
    # The second large buffer starts at 60,416, and the small one lies in the gap before it.
    complaint = "needs 120416 bytes of shared memory, but Simulated GPU A has 101376"
    with pytest.raises(ToolError, match=f"{complaint}; .* -arch=sm_86 -shared-bytes=101376'"):
        call(["tir-run", artifact], x, tmp_path)


def test_alignment_may_take_more_than_the_architecture_has(tmp_path):
    with pytest.raises(ToolError, match=r"model.mlir:2:1: .* multiples of 1024, but sm_86 has"):
        build(pass_through_shared([260, 260, 24_800]), "cuda -arch=sm_86", tmp_path)


@pytest.mark.parametrize("rows", [3, "n"])
@pytest.mark.parametrize(("count", "gathers"), [(32, True), (60, True), (150, False)])
def test_a_wide_concatenation_fits_opencls_arguments(count, gathers, rows, tmp_path):
    p = Program()
    parts = [p.input(7 if gathers else rows, 2) for _ in range(count)]
    if gathers:
        ids = [p.input(rows, dtype="i64") for _ in parts]
        parts = [
            p.op("take", *x, rest="axis 0", shape=[rows, 2]) for x in zip(parts, ids, strict=True)
        ]
    p.op("relu", p.op("concat", *parts, rest="axis 1", shape=[rows, 2 * count]))
    inputs = make_inputs(p.inputs, {"n": 5})
    expected = inputs
    if gathers:
        expected = [x[i] for x, i in zip(inputs[:count], inputs[count:], strict=True)]
    actual = call(["tir-run", build(p.text(), "opencl", tmp_path)], inputs, tmp_path)
    np.testing.assert_array_equal(actual, np.maximum(np.concatenate(expected, 1), 0))


# Oclgrind then allows no larger buffer, but any number of them.
SMALL_BUFFERS = ["oclgrind", "--global-mem-size", "10000", "tir-run"]


def test_weights_and_arguments_may_fill_several_buffers(tmp_path):
    kind = "tensor<[1000], f32>"
    weights = np.arange(5000).reshape(5, 1000)
    lines = [f"relax.func @main(%a: {kind}, %b: {kind}, %c: {kind}) -> {kind} {{"]
    lines.append(f"%s0 = relax.add %a, %b : {kind}, {kind}")
    for k, row in enumerate(weights):
        lines += [
            f"%w{k} = relax.constant {kind} = dense<{row.astype(float).tolist()}>",
            f"%p{k} = relax.multiply %c, %w{k} : {kind}, {kind}",
            f"%s{k + 1} = relax.add %s{k}, %p{k} : {kind}, {kind}",
        ]
    artifact = build("\n".join([*lines, f"relax.return %s5 : {kind} }}"]), "opencl", tmp_path)
    inputs = [np.full(1000, value, np.float32) for value in (1, 2, 4)]
    actual = call([*SMALL_BUFFERS, artifact], inputs, tmp_path)
    np.testing.assert_array_equal(actual, 3 + 4 * weights.sum(0))


def test_the_workspace_may_be_split(tmp_path):
    p = Program()
    x = p.input("n")
    powers = [x]
    for _ in range(4):
        powers.append(p.op("multiply", powers[-1], x, rest="{tir.no_fuse}"))
    total = p.op("cumsum", powers[4], rest="axis 0")
    for power in powers[1:4]:
        total = p.op("add", total, power)
    x = np.arange(2000, dtype=np.float32) % 3
    with pytest.raises(ToolError, match=r"allows 10000 in one buffer; .* -split-workspace=true'"):
        call([*SMALL_BUFFERS, build(p.text(), "opencl", tmp_path)], [x], tmp_path)
    artifact = build(p.text(), "opencl -split-workspace=true", tmp_path)
    actual = call([*SMALL_BUFFERS, artifact], [x], tmp_path)
    np.testing.assert_array_equal(actual, np.cumsum(x**5) + x**2 + x**3 + x**4)


def test_opencl_keeps_known_alignment(tmp_path):
    p = Program()
    p.op("relu", p.input(4096))
    code = read_code(build(p.text(), "opencl", tmp_path))
    assert "*(global const float4 *)&" in code
    assert "*(global float4 *)&" in code
    assert not re.search("vload|vstore", code)
