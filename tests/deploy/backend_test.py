"""ONNX's own test runner drives tir.backend, on a few operators and small models."""

import numpy as np
import onnx
import onnx.backend.test
import pytest

import tir
import tir.backend

runner = onnx.backend.test.BackendTest(tir.backend, __name__)
OPERATORS = "add|and2d|gemm_all|softmax_axis_1|split_equal_parts_2d|nonzero|top_k$|reshape_negative"
runner.include(f"^test_({OPERATORS}|reduce_sum_keepdims|unsqueeze_axis_1|if|single_relu).*_cpu$")
runner.exclude("_expanded|_seq|_opt")
cases = runner.test_cases
for name in ("OnnxBackendNodeModelTest", "OnnxBackendSimpleModelTest"):
    # pytest would list the thousands that are not included as skipped.
    chosen = {k: x for k, x in vars(cases[name]).items() if not hasattr(x, "__unittest_skip__")}
    globals()[name] = type(name, cases[name].__bases__, chosen)


def test_values_that_decide_a_rank_compile_the_model_again():
    text = """<ir_version: 8, opset_import: ["": 18]>
    g (float[2, 3] x, int64[1] axes) => (float[?] y) { y = ReduceSum <keepdims = 0> (x, axes) }"""
    model = tir.backend.prepare(onnx.parser.parse_model(text))
    x = np.float32([[1, 2, 3], [4, 5, 6]])
    assert model.run([x, np.int64([0])]).y.tolist() == [5, 7, 9]
    assert model.run({"axes": np.int64([1]), "x": x})["y"].tolist() == [6, 15]
    with pytest.raises(tir.Error, match="but was given 1 inputs"):
        model.run([x])


def test_one_node():
    node = onnx.helper.make_node("Sub", ["a", "b"], ["c"])
    assert tir.backend.run_node(node, [np.int32([5]), np.int32([3])])[0].tolist() == [2]


def test_devices(monkeypatch):
    assert tir.backend.supports_device("CUDA:0")
    monkeypatch.setenv("SIMULATED_DEVICES", "")
    assert not tir.backend.supports_device("CUDA")
    assert not tir.backend.supports_device("TPU")


@pytest.mark.parametrize(("device", "arch"), [(0, "sm_75"), (1, "sm_90a"), (2, "sm_100")])
def test_compiles_for_the_architecture_of_the_device(device, arch, monkeypatch):
    monkeypatch.setenv("SIMULATED_DEVICES", "75,90,103")
    targets, compile_model = [], tir.compile

    def note(model, target, **rest):
        targets.append(target)
        return compile_model(model, target=target, **rest)

    monkeypatch.setattr(tir, "compile", note)
    node = onnx.helper.make_node("Neg", ["a"], ["b"])
    assert tir.backend.run_node(node, [np.int32([5])], f"CUDA:{device}")[0].tolist() == [-5]
    assert targets == [f"cuda -arch={arch}"]
