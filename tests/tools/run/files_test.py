"""tir-run reads what NumPy writes, and NumPy reads what tir-run writes."""

import io
import os
import pickle
import resource
from pathlib import Path

import numpy as np
import pytest

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64"]
EXP_BIAS = ("one.so", "--input=x.npy", "--input=1")


def copy(dtype, scalar="s.npy"):
    inputs = ["--input=x.npy", f"--input={scalar}"]
    return ["many.so", f"--function=copy_{dtype}", *inputs, "--output=y.npy", "--output=t.npy"]


def save(path, array, version=None):
    with open(path, "wb") as file:
        np.lib.format.write_array(file, array, version)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("order", "CF")
def test_arrays_survive(run, dtype, endian, order):
    noise = np.random.default_rng(0).bytes(2 * 3 * 5 * np.dtype(dtype).itemsize)
    x = np.frombuffer(noise, dtype) if dtype != "bool" else np.frombuffer(noise, np.int8) > 0
    x = x.reshape(2, 3, 5)
    stored = x.astype(x.dtype.newbyteorder(endian), order=order)
    save("x.npy", stored)
    save("s.npy", stored[1, 1, 1, ...])
    run(*copy(dtype))
    y, t = np.load("y.npy"), np.load("t.npy")
    assert (y.dtype, y.shape, y.tobytes()) == (x.dtype, x.shape, x.tobytes())
    assert (t.dtype, t.shape, t.tobytes()) == (x.dtype, (), x[1, 1, 1].tobytes())


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 0, 3), (7, 1, 4)])
def test_versions_and_shapes(run, version, shape):
    x = np.asfortranarray(np.arange(np.prod(shape), dtype=np.int32).reshape(shape))
    save("x.npy", x, version)
    run(*copy("int32", "0"))
    np.testing.assert_array_equal(np.load("y.npy"), x, strict=True)


def test_bfloat16_travels_as_float32(run):
    np.save("x.npy", np.float32([[[1 + 2**-8, 1 + 3 * 2**-8, -np.inf, np.nan]]]))
    run(*copy("bfloat16", "3.14159"))
    expected = np.float32([[[1, 1 + 2**-6, -np.inf, np.nan]]])
    np.testing.assert_array_equal(np.load("y.npy"), expected, strict=True)
    assert np.load("t.npy") == 3.140625
    np.save("x.npy", np.zeros((1, 1, 1)))
    assert "convert it to float32" in run.error(*copy("bfloat16", "0"))


@pytest.mark.parametrize(
    ("dtype", "literal", "value"),
    [
        ("bool", "True", True),
        ("bool", "0", False),
        ("int8", "-128", -128),
        ("int32", " +7 ", 7),
        ("int64", "9007199254740993", 2**53 + 1),
        ("uint64", "18446744073709551615", 2**64 - 1),
        ("float16", "0.1", 0.1),
        ("float32", "-1e-3", -1e-3),
        ("float32", "1e-45", 1e-45),
        ("float32", "-inf", -np.inf),
        ("float64", "0.1", 0.1),
        ("float64", "nan", np.nan),
    ],
)
def test_literals(run, dtype, literal, value):
    np.save("x.npy", np.zeros((1, 1, 1), dtype))
    run(*copy(dtype, literal))
    np.testing.assert_array_equal(np.load("t.npy"), np.array(value, dtype), strict=True)


@pytest.mark.parametrize(
    ("dtype", "literal", "advice"),
    [
        ("bool", "2", "true or false"),
        ("int8", "128", "an integer from -128 to 127"),
        ("uint8", "-1", "an integer from 0 to 255"),
        ("int64", "1.5", "an integer"),
        ("float16", "70000", "a number in its range"),
        ("float32", "1e39", "a number in its range"),
        ("float64", "1e999", "a number in its range"),
    ],
)
def test_literals_that_do_not_fit(run, dtype, literal, advice):
    np.save("x.npy", np.zeros((1, 1, 1), dtype))
    message = run.error(*copy(dtype, literal))
    assert f"for 's', '{literal}' is no " in message
    assert advice in message


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file: None, "the file is empty"),
        (lambda file: file.write(b"1,2,3\n"), "not a .npy file"),
        (lambda file: np.savez(file, x=[1.0]), ".npz"),
        (lambda file: pickle.dump([1.0], file), "a pickle"),
        (lambda file: np.save(file, np.array([{}, None])), "pickled Python objects"),
        (lambda file: np.save(file, np.zeros(2, [("a", "f4")])), "structured"),
        (lambda file: np.save(file, np.zeros(2, "c8")), "'<c8' is not supported"),
        (lambda file: np.save(file, np.array(["text"])), "'<U4' is not supported"),
        (lambda file: (np.save(file, np.zeros(9, "f4")), file.truncate(130)), "but it has 2"),
    ],
)
def test_bad_input_files(run, write, cause):
    with open("x.npy", "wb") as file:
        write(file)
    message = run.error(*EXP_BIAS, "--output=y.npy")
    assert "input 'x' from 'x.npy'" in message
    assert cause in message


def test_unreadable_input_files(run):
    assert "No such file" in run.error("one.so", "--input=absent.npy", "--input=1")
    assert "Is a directory" in run.error("one.so", "--input=.", "--input=1")


def test_pipes(run):
    arguments = ["one.so", "--input=/dev/stdin", "--input=0", "--output=/dev/stdout"]
    result = run.start(*arguments, input=Path("x.npy").read_bytes())
    y = np.load(io.BytesIO(result.stdout))
    np.testing.assert_allclose(y, np.exp(np.load("x.npy")), rtol=1e-6)


@pytest.mark.parametrize("exists", [True, False])
def test_output_through_a_link(run, exists):
    if exists:
        Path("real.npy").touch()
    Path("link.npy").symlink_to("real.npy")
    run(*EXP_BIAS, "--output=link.npy")
    assert np.load("real.npy").shape == (2, 3)


def test_no_output_changes_unless_all_can_be_written(run):
    np.save("x.npy", np.zeros((1, 1, 1), np.int8))
    Path("y.npy").write_text("earlier")
    arguments = copy("int8", "0")[:-1]
    assert "cannot write 'absent/t.npy'" in run.error(*arguments, "--output=absent/t.npy")
    assert "Is a directory" in run.error(*arguments, "--output=.")
    assert "two outputs would go to" in run.error(*arguments, "--output=./y.npy")
    assert "but was given 1 output file" in run.error(*arguments)


def test_a_write_that_is_cut_short(run):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (130, 130))

    assert "File too large" in run.error(*EXP_BIAS, "--output=y.npy", preexec_fn=limit)


def test_a_closed_pipe(run):
    reader, writer = os.pipe()
    os.close(reader)
    assert "cannot write to standard output" in run.error(*EXP_BIAS, stdout=writer)
    os.close(writer)
