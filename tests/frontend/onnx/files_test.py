"""The importer on files: external data, damage, odd names and great depth."""

import random
import subprocess

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from tests.frontend.onnx.import_each import parse


def translate(path):
    """Returns the IR, or the error of a refusal that left no file."""
    output = path.with_suffix(".mlir")
    output.unlink(missing_ok=True)
    command = ["tir-translate", "--import-onnx", path, "-o", output]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30)
    if result.returncode == 0:
        return output.read_text()
    assert result.returncode == 1, result.stderr
    assert not output.exists()
    # A crash is reported under the tool's name.
    assert result.stderr.startswith(f"{path}: error: "), result.stderr
    return result.stderr


def write(folder, contents):
    path = folder / "model.onnx"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.SerializeToString())
    return path


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "the file is empty"),
        (b"hello, world\n", "not an ONNX model"),
        (b"PK\3\4....", "zip archive"),
        (b"version https://git-lfs", "Git LFS pointer"),
        (onnx.ModelProto(ir_version=10), "holds no graph"),
        (onnx.ModelProto(graph=onnx.GraphProto(name="g")), "names no opset"),
    ],
)
def test_not_a_model(tmp_path, contents, cause):
    assert cause in translate(write(tmp_path, contents))


def test_missing_file(tmp_path):
    assert "cannot read the file: No such file" in translate(tmp_path / "model.onnx")


def external_model(**entries):
    model = parse("g (int32[2] x) => (int32[2] y) { y = Add(x, w) }")
    weight = model.graph.initializer.add(name="w", data_type=onnx.TensorProto.INT32, dims=[2])
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in entries.items():
        weight.external_data.add(key=key, value=str(value))
    return model


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ({"location": "data", "offset": 5, "length": 8}, "dense<[11, 12]>"),
        ({"location": "./data", "offset": 1}, "dense<[10, 11]>"),
        ({"location": "data", "offset": 9}, "which has only 13 bytes"),
        ({"location": "data", "offset": 2**64 - 1}, "which has only 13 bytes"),
        ({"location": "data", "offset": -1}, "no count of bytes"),
        ({"location": "data", "length": 4}, "has 4 bytes of data, but int32[2] takes 8"),
        ({"location": "gone"}, "gone', which is missing"),
        ({"location": "../outside"}, "outside the model's folder"),
        ({"location": "link"}, "outside the model's folder"),
        ({}, "names no file"),
    ],
)
def test_external_data(tmp_path, entries, expected):
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "data").write_bytes(b"\0" + np.array([10, 11, 12], np.int32).tobytes())
    (tmp_path / "outside").write_bytes(bytes(8))
    (folder / "link").symlink_to(tmp_path / "outside")
    assert expected in translate(write(folder, external_model(**entries)))


def test_absolute_location(tmp_path):
    (tmp_path / "data").write_bytes(bytes(8))
    model = external_model(location=tmp_path / "data")
    assert "outside the model's folder" in translate(write(tmp_path, model))


def test_model_and_data_linked_into_a_cache(tmp_path):
    blobs = tmp_path / "blobs"
    blobs.mkdir()
    (blobs / "1").write_bytes(np.array([3, 4], np.int32).tobytes())
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot/data").symlink_to(blobs / "1")
    (tmp_path / "snapshot/model.onnx").symlink_to(write(blobs, external_model(location="data")))
    assert "dense<[3, 4]>" in translate(tmp_path / "snapshot/model.onnx")


def test_names_of_any_bytes(tmp_path):
    model = parse("g (float[NNNN] XXXX) => (float[] YYYY) { YYYY = Relu(XXXX) }")
    contents = model.SerializeToString()
    for name, odd in [(b"NNNN", b"a b\n"), (b"XXXX", b'\xff"\0x'), (b"YYYY", "é%0".encode())]:
        contents = contents.replace(name, odd)
    text = translate(write(tmp_path, contents))
    assert r'"\FF\22\00x": tensor<["a b\0A"], f32>) -> ("\C3\A9%0":' in text


def test_deep_graph_in_reverse_order(tmp_path):
    depth = 50_000
    model = parse(f"g (float[n] v0) => (float[n] v{depth}) {{}}")
    for i in reversed(range(depth)):
        model.graph.node.append(helper.make_node("Neg", [f"v{i}"], [f"v{i + 1}"]))
    assert translate(write(tmp_path, model)).count("relax.negative") == depth


def test_damage_never_crashes(tmp_path):
    model = parse("""
        g (float[n, 1, 4, 4] x) => (float[n, 2] y) <int64[1] one = {1}, int64[1] last = {-1}> {
          c = Conv<auto_pad = "SAME_UPPER", strides = [2, 2]>(x, w)
          p = MaxPool<kernel_shape = [2, 2], ceil_mode = 1>(c)
          s = Shape<end = 1>(x)
          t = Concat<axis = 0>(s, last)
          r = Reshape(p, t)
          f = Slice(r, last, one, one, last)
          j = Concat<axis = 1>(r, f)
          y = Softmax<axis = 1>(j)
        }""")
    weight = numpy_helper.from_array(np.ones((2, 1, 1, 2), np.float32), "w")
    model.graph.initializer.append(weight)
    whole = model.SerializeToString()
    assert "relax.softmax" in translate(write(tmp_path, whole))

    rng = random.Random(0)
    for length in rng.sample(range(len(whole)), 40):
        assert "error: " in translate(write(tmp_path, whole[:length]))
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        translate(write(tmp_path, bytes(damaged)))
