"""The flags of tir-run, its reports and its errors."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

SIGNATURE = "'exp_bias' takes (x: f32[n, 3], bias: f32), but "


@pytest.mark.parametrize(
    "inputs",
    [
        ["--input=x.npy", "--input=-2.5"],
        ["--input", "x.npy", "--input", "-2.5"],
        ["--input=bias=-2.5", "--input=x=x.npy"],
        ["--input=-2.5", "--input=x=x.npy"],
    ],
)
def test_inputs_by_position_and_name(run, inputs):
    assert run("one.so", *inputs, "--output=y.npy") == ""
    expected = np.exp(np.load("x.npy"), dtype=np.float64) - 2.5
    np.testing.assert_allclose(np.load("y.npy"), expected, rtol=1e-6)


@pytest.mark.parametrize("threads", [1, 2, 9])
@pytest.mark.parametrize("rows", [0, 1, 10007])
def test_threads_and_sizes(run, threads, rows):
    x = np.random.default_rng(0).normal(size=(rows, 3)).astype(np.float32)
    np.save("x.npy", x)
    run("one.so", "--input=x.npy", "--input=1", "--output=y.npy", f"--threads={threads}")
    np.testing.assert_allclose(np.load("y.npy"), np.exp(x) + 1, rtol=1e-6, strict=True)


def test_names_hold_any_character(run):
    np.save("lr=1.npy", np.float32([5, 6, 7]))
    np.save("i.npy", np.int64([2, 0]))
    expected = "picked: f32[2] = [7, 5]\ncount: i64 = 2\n"
    gather = ["many.so", "--function=gather"]
    assert run(*gather, "--input=in:0=a=i.npy", "--input=in:0=lr=1.npy") == expected
    assert run(*gather, "--input=lr=1.npy", "--input=i.npy") == expected


def test_summary_of_a_large_output(run):
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    x[0, 0, 0], x[1, 0, 2] = np.nan, 60
    np.save("x.npy", x)
    assert run("many.so", "--function=copy_float32", "--input=x.npy", "--input=0.5") == (
        "y: f32[2, 3, 4] = [nan, 1, 2, ..., 21, 22, 23]\n"
        "  min 1 at [0, 0, 1], max 60 at [1, 0, 2], mean 14, 1 NaN\n"
        "t: f32 = 0.5\n"
    )


def test_help_and_version(run):
    assert "tir-run model.so --input=x.npy --output=y.npy" in run("--help")
    assert run("--version").startswith("tir-run 0.")


def test_describe(run):
    text = run("one.so", "--describe")
    assert "exp_bias(x: f32[n, 3], bias: f32) -> (y: f32[n, 3])" in text
    assert "cpu -mcpu=x86-64-v2" in text
    assert "sse3, ssse3, sse4.2" in text
    assert "n * 12 bytes" in text


def test_describe_as_json(run):
    functions = json.loads(run("many.so", "--describe", "--json"))["functions"]
    assert [function["name"] for function in functions[:2]] == ["exp_bias", "gather"]
    first = functions[0]
    assert first["inputs"] == [
        {"name": "x", "kind": "tensor", "dtype": "f32", "shape": ["n", 3]},
        {"name": "bias", "kind": "scalar", "dtype": "f32", "shape": []},
    ]
    assert [output["name"] for output in first["outputs"]] == ["y"]
    assert (first["kernel_calls"], first["workspace_bytes"]) == (2, "n * 12")
    assert first["kernels"][0] == {"name": "exp", "source": 'node "a\\b"\t1'}
    assert functions[1]["workspace_bytes"] == 0

    text = run("many.so", "--describe", "--json", "--function=exp_bias", "--dim=n=5")
    [sized] = json.loads(text)["functions"]
    assert (sized["outputs"][0]["shape"], sized["workspace_bytes"]) == ([5, 3], 60)


def test_an_artifact_for_a_better_cpu_is_described_but_not_run(run):
    older = os.environ | {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-SSE4_2"}
    assert "this machine lacks: sse4.2;" in run.error("one.so", "--benchmark", env=older)
    report = json.loads(run("one.so", "--describe", "--json", env=older))
    assert report["missing_features"] == ["sse4.2"]


def test_benchmark(run):
    flags = ["--benchmark", "--dim=n=1000", "--runs=7", "--warmup=0", "--threads=2"]
    report = json.loads(run("one.so", *flags, "--json", "--input=bias=5", "--output=y.npy"))
    assert report["inputs"] == ["x: f32[1000, 3]", "bias: f32"]
    assert (report["runs"], report["threads"]) == (7, 2)
    assert 0 < report["min_ms"] <= report["median_ms"] <= report["p90_ms"] <= report["max_ms"]
    generated = np.log(np.load("y.npy") - 5)
    assert -1.001 < generated.min() < -0.9
    assert 0.9 < generated.max() < 1.001
    assert "over 7 runs" in run("one.so", *flags)


@pytest.mark.parametrize(
    ("flags", "shape"), [([], "f32[4]"), (["--input=n=3"], "f32[12]"), (["--dim=n=2"], "f32[8]")]
)
def test_sizes_of_generated_inputs(run, flags, shape):
    report = json.loads(run("many.so", "--function=fourth", "--benchmark", "--json", *flags))
    assert report["inputs"] == [f"x: {shape}", "n: i64"]


def test_default_threads_follow_affinity(run):
    def pin():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    assert "on 1 thread\n" in run("one.so", "--benchmark", "--runs=1", preexec_fn=pin)


def test_profile(run):
    flags = ["--profile", "--dim=n=1000", "--runs=3"]
    kernels = json.loads(run("one.so", *flags, "--json"))["kernels"]
    assert [kernel["name"] for kernel in kernels] == ["exp", "add_bias"]
    assert all(kernel["median_ms"] > 0 for kernel in kernels)
    assert (kernels[0]["operations"], kernels[0]["bytes"]) == (3000, 24)
    assert "1  add_bias  model.mlir:7:3" in run("one.so", *flags)


def test_wrong_type_shows_the_signature(run):
    np.save("x.npy", np.zeros((8, 3)))
    assert run.error("one.so", "--input=x.npy", "--input=1", "--output=y.npy") == (
        f"one.so: error: {SIGNATURE}'x' is f64[8, 3]; convert it to float32\n"
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--input=x.npy", "was given 1 input: 'bias' is missing"),
        ("--input=x.npy --input=1 --input=2", "was given 3 inputs (x.npy, 1, 2)"),
        ("--input=z=x.npy", "there is no input named 'z'"),
        ("--input=bias=1 --input=bias=2", "'bias' is given twice"),
        ("--input=1 --input=x.npy", "'x' is the scalar 1; pass a .npy file"),
        ("--input=x.npy --input=x.npy", "'bias' is f32[2, 3]; it must have 0 dimensions"),
        ("--benchmark --dim=batch=2", "--dim names 'batch'; its symbolic sizes are: n"),
        ("--benchmark --input=x.npy --dim=n=5", "--dim makes n = 5 and the inputs make it 2"),
    ],
)
def test_wrong_inputs(run, flags, cause):
    assert SIGNATURE + cause in run.error("one.so", *flags.split(), "--output=y.npy")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "no artifact is named"),
        ("one.so x.npy", "pass each input with --input"),
        ("one.so --inptu=x.npy", "unknown option '--inptu'"),
        ("one.so -", "unknown option '-'"),
        ("one.so --input", "--input needs a value"),
        ("one.so --json=yes", "--json takes no value"),
        ("one.so --threads=0", "from 1 to 1024, but is '0'"),
        ("one.so --threads=two", "but is 'two'"),
        ("one.so --dim=n", "does not fit --dim=NAME=N"),
        ("one.so --dim=n=-1", "does not fit --dim=NAME=N"),
        ("one.so --json", "--json needs --benchmark"),
        ("one.so --runs=3", "need --benchmark"),
        ("one.so --describe --benchmark", "--describe calls nothing"),
        ("one.so --describe --dim=k=1", "--dim names 'k'"),
        ("one.so --function=main", "there is no function 'main'"),
        ("one.so --benchmark --dim=n=1000000000000000", "out of memory"),
        ("many.so", "choose one with --function: exp_bias("),
        ("many.so --function=trap --output=y.npy", "the artifact stopped on"),
        ("absent.so", "absent.so: error: cannot open the file"),
        ("x.npy", "x.npy: error: not a tir artifact"),
        ("foreign.so --describe", "foreign.so: error: not a tir artifact"),
    ],
)
def test_wrong_commands(run, command, cause):
    assert cause in run.error(*command.split())


def test_truncated_artifact(run):
    Path("cut.so").write_bytes(Path("one.so").read_bytes()[:5000])
    assert "truncated" in run.error("cut.so", "--describe")


def test_a_failed_check_writes_nothing(run):
    np.save("table.npy", np.float32([1]))
    np.save("i.npy", np.int64([0, 1]))
    files = ["--input=table.npy", "--input=i.npy", "--output=y.npy", "--output=n.npy"]
    message = run.error("many.so", "--function=gather", *files)
    assert "gather.mlir:3:7: an index is out of bounds" in message
