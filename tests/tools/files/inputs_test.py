"""Models and parameters under other names and in other forms, and reports on odd names."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

import tir
from tests.tools.files import folder
from tests.tools.files.folder import V, W, X, assert_compiles, assert_computes, refused, run

READERS = [
    "tir-compile {} -o m.so",
    "tir-translate --import-onnx {}",
    "tir-tune {} --db=db.jsonl",
    "tir-opt {}",
    "tir-reduce {0} -- false {0}",
]


def assert_module_computes(module):
    np.testing.assert_array_equal(module(X), [X * V, X - W])


@pytest.mark.parametrize("name", ["model.pb", "model", "model.bin"])
def test_onnx_under_any_name(name):
    model = folder.make_model()
    model.producer_name = "ORTModule"
    Path(name).write_bytes(model.SerializeToString())
    assert_compiles(name)
    assert_module_computes(tir.load(tir.compile(name)))
    assert b"relax.multiply" in run(f"tir-translate --import-onnx {name}")
    for command in READERS[3:]:
        assert "tir-translate --import-onnx" in refused(command.format(name))


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_onnx_from_a_pipe(name):
    assert_compiles(name, input=folder.make_model().SerializeToString())


def save_ort(name):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = name
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    onnxruntime.InferenceSession(folder.make_model().SerializeToString(), options)


def save_as_suffix(name):
    onnx.save(folder.make_model(), name)


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("m.onnxtxt", save_as_suffix, "format='onnxtxt'"),
        ("m.textproto", save_as_suffix, "format='textproto'"),
        ("m.json", save_as_suffix, "format='json'"),
        ("m.ort", save_ort, "ORT format"),
        ("m.safetensors", lambda name: save_file({"w": W}, name), "holds only weights"),
        ("m.json", lambda name: Path(name).write_text('{"weight_map": {}}'), "the index of"),
    ],
)
def test_other_formats_are_named(name, save, cause):
    save(name)
    shutil.copy(name, "renamed.onnx")
    for command in READERS:
        assert cause in refused(command.format(name))
    for path in [name, "renamed.onnx"]:
        with pytest.raises(tir.Error, match=cause):
            tir.compile(path)


def test_a_pb_file_that_is_no_model():
    onnx.save_tensor(onnx.numpy_helper.from_array(X), "input_0.pb")
    assert "may also hold a tensor, or a TensorFlow" in refused("tir-compile input_0.pb -o m.so")


def test_ir_through_a_link_finds_its_side_file():
    folder.save_model()
    Path("far").mkdir()
    os.symlink("../m.mlir", "far/link.mlir")
    assert_compiles("far/link.mlir")
    # The side file of some other IR is in the way.
    onnx.save(folder.make_model(V + 1), "other.onnx")
    run("tir-translate --import-onnx other.onnx -o far/m.mlir")
    assert_compiles("far/link.mlir")
    run("tir-opt far/link.mlir --relax-fold-constants -o far/link.mlir")
    assert_compiles("m.mlir")


def test_ir_and_side_file_linked_into_a_cache():
    folder.save_model()
    Path("blobs").mkdir()
    for number, name in enumerate(["m.mlir", "m.mlir.weights"]):
        os.symlink(Path(name).rename(f"blobs/{number}"), name)
    assert_compiles("m.mlir")


def test_onnx_through_a_link_finds_its_data():
    Path("far").mkdir()
    onnx.save(folder.make_model(), "far/m.onnx", save_as_external_data=True, size_threshold=0)
    os.symlink("far/m.onnx", "link.onnx")
    assert_compiles("link.onnx")


def write_index(**files):
    index = {"metadata": {"total_size": 512, "weight_map": [1]}, "weight_map": files}
    Path("shards/index.json").write_text(json.dumps(index, indent=2))


@pytest.fixture
def shards():
    tir.compile(folder.make_model(), "m.so", save_parameters="all.safetensors")
    Path("shards").mkdir()
    save_file({"v": V}, "shards/1")
    save_file({"w": W}, "shards/2")
    write_index(v="1", w="2")
    np.save("x.npy", X)


def test_shards(shards):
    os.symlink("shards/index.json", "link")
    for paths in [["shards/index.json"], ["link"], ["shards/2", "shards/1"]]:
        assert_computes("m.so", " ".join(f"--parameters={path}" for path in paths))
        assert_module_computes(tir.load("m.so").with_parameters(paths))
    assert_module_computes(tir.load("m.so").with_parameters(Path("shards/index.json")))


def test_wrong_shards(shards):
    command = "tir-run m.so --input=x.npy --parameters=shards/index.json"
    assert "it is an input" in refused(f"{command} --output=y.npy --output=shards/2")
    message = refused(f"{command} --parameters=all.safetensors")
    assert "'v' is in both 'shards/index.json' and 'all.safetensors'" in message
    with pytest.raises(tir.Error, match="for an index of shards, give its path"):
        tir.load("m.so").with_parameters(Path("shards/index.json").read_bytes())
    for files, cause in [
        ({"v": "1", "w": "3"}, "the shard 'shards/3': cannot open the file: No such file"),
        ({"v": "1", "w": "1"}, "puts 'w' in the shard 'shards/1', which lacks it"),
        ({"v": "1", "w": "index.json"}, "the shard 'shards/index.json': not a safetensors"),
        ({"v": "1"}, "they lack 'w'"),
        ({"v": "1", "w": 2}, '"weight_map"'),
        ({}, '"weight_map"'),
    ]:
        write_index(**files)
        assert cause in refused(command)


@pytest.mark.parametrize("is_marked", [False, True])
def test_compiling_does_not_change_the_model(is_marked):
    model = folder.make_model()
    weight = model.graph.initializer.pop()
    model.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["v"], value=weight))
    if is_marked:
        onnx.external_data_helper.convert_model_to_external_data(
            model, location="data", size_threshold=0, convert_attribute=True
        )
    before = model.SerializeToString()
    assert_module_computes(tir.load(tir.compile(model)))
    assert model.SerializeToString() == before
    assert not Path("data").exists()


def parse_json(text):
    return json.loads(text.decode(), parse_constant=pytest.fail)


def test_json_with_names_of_any_bytes():
    """The bytes hold a surrogate, an overlong form, a number past Unicode and a cut character."""
    name = b'a"\\\n\x7f' + "é😀".encode() + b"\xff\xed\xa0\x80\xc0\xaf\xf4\x90\x80\x80z\xe2\x82"
    quoted = '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'
    Path("m.mlir").write_text(f"""
        relax.func @{quoted}(%x: tensor<[64, 64], f32>) -> ({quoted}: tensor<[64, 64], f32>) {{
          %y = relax.matmul %x, %x : tensor<[64, 64], f32>, tensor<[64, 64], f32> loc({quoted})
          relax.return %y : tensor<[64, 64], f32>
        }}""")
    run("tir-compile m.mlir -o m.so")
    expected = 'a"\\\n\x7fé😀' + "\ufffd" * 10 + "z" + "\ufffd" * 2
    (function,) = parse_json(run("tir-run m.so --describe --json"))["functions"]
    assert function["name"] == function["outputs"][0]["name"] == expected
    report = parse_json(run("tir-run m.so --benchmark --profile --runs=1 --json"))
    assert report["function"] == expected
    assert parse_json(run("tir-tune m.mlir --db=db --trials=1 --json"))["total"]["trials"] == 1
    assert [parse_json(line) for line in Path("db").read_bytes().splitlines()]


@pytest.mark.parametrize("keeps_size", [True, False])
def test_a_model_that_is_rewritten_while_it_is_compiled(keeps_size):
    weights = np.arange(1 << 16, dtype=np.float32)
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 21]>
        g (float[65536] x) => (float[65536] y) { y = Add(x, w) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, "large.onnx")
    # The tool waits at the pipe, which it opens after it has read the model.
    os.mkfifo("schedule.mlir")
    command = ["tir-compile", "large.onnx", "--schedule=schedule.mlir", "-o", "large.so"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with Path("schedule.mlir").open("w") as schedule:
            old = Path("large.onnx").read_bytes()
            new = old.replace(weights.tobytes(), (-weights).tobytes())
            Path("large.onnx").write_bytes(new if keeps_size else b"")
            schedule.write("""module attributes {transform.with_named_sequence} {
                transform.named_sequence @__transform_main(%root: !transform.any_op) {
                  transform.yield
                }}""")
        assert "'large.onnx' has changed while it was being read" in process.stderr.read()
    assert process.returncode == 1
    assert not Path("large.so").exists()
