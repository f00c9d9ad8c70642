"""Floating-point functions against Python's, at special values and over the whole range of f32."""

import math

import numpy as np
import pytest

from tests.e2e.harness import Compiled

KERNEL = """
tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    %zero = arith.constant 0.0 : f32
    %v = tir.load %x[i] : buffer<[n], f32>
    BEFORE
    %r = OPERATION : f32
    tir.yield %r : f32
  }
}
"""

APPROXIMATED = {"exp": np.exp, "tanh": np.tanh, "erf": np.vectorize(math.erf)}

SAME_NAME = """acos acosh asin asinh atan atanh cbrt ceil cos cosh exp2 expm1 floor log log10 log1p
log2 sin sinh sqrt tan trunc"""

OTHERS = {name: getattr(np, name) for name in SAME_NAME.split()} | {
    "erfc": np.vectorize(math.erfc),
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}

PATHS = {"host": [], "baseline": ["--target=cpu -mcpu=x86-64"], "reference": ["--reference"]}


def arguments():
    special = [np.nan, np.inf, 0, 1, 87.3, 88.72, 88.73, 89, 104, 1e10, 3.4e38]
    anywhere = np.random.default_rng(0).integers(0, 0x7F800000, 50_000, "u4").view("f4")
    positive = np.concatenate([special, anywhere, np.linspace(0, 90, 50_000)]).astype("f4")
    return np.concatenate([positive, -positive])


def apply(operation, x, folder, flags, before=""):
    source = folder / "f.mlir"
    source.write_text(KERNEL.replace("OPERATION", operation).replace("BEFORE", before))
    return Compiled(source, folder, *flags).run({"x": x})[0]


@pytest.mark.parametrize(
    ("name", "path"),
    [(name, path) for name in APPROXIMATED for path in PATHS] + [(name, "host") for name in OTHERS],
)
def test_function_is_accurate(name, path, tmp_path):
    x = arguments()
    with np.errstate(all="ignore"):
        expected = (APPROXIMATED | OTHERS)[name](x.astype("f8")).astype("f4")
    actual = apply(f"math.{name} %v", x, tmp_path, PATHS[path])
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=np.finfo("f4").tiny)


@pytest.mark.parametrize(("name", "ulps"), [("exp", 2), ("erf", 7), ("tanh", 7)])
def test_stated_error_and_limits(name, ulps, tmp_path):
    x = np.concatenate([arguments(), np.linspace(-10, 10, 400_000, dtype="f4")])
    with np.errstate(all="ignore"):
        exact = APPROXIMATED[name](x.astype("f8"))
        rounded = exact.astype("f4")
    actual = apply(f"math.{name} %v", x, tmp_path, [])
    normal = np.isfinite(rounded) & (abs(rounded) >= np.finfo("f4").tiny)
    assert np.max(abs(actual[normal] - exact[normal]) / np.spacing(abs(rounded[normal]))) <= ulps
    np.testing.assert_array_equal(actual[abs(x) > 1e3], rounded[abs(x) > 1e3])


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("operands", ["%v, %zero", "%zero, %v"])
def test_relu_keeps_nan_and_gives_positive_zero(operands, path, tmp_path):
    x = arguments()
    actual = apply(f"arith.maximumf {operands}", x, tmp_path, PATHS[path])
    np.testing.assert_array_equal(actual, np.maximum(x, 0))
    assert not np.signbit(actual[~np.isnan(x)]).any()


SELECTIONS = {
    "%b = math.isinf %v : f32": np.isinf,
    "%b = math.isnormal %v : f32": lambda x: np.isfinite(x) & (abs(x) >= np.finfo("f4").tiny),
}


@pytest.mark.parametrize("test", SELECTIONS)
def test_classes_of_numbers(test, tmp_path):
    x = arguments()
    actual = apply("arith.select %b, %v, %zero", x, tmp_path, [], before=test)
    np.testing.assert_array_equal(actual, np.where(SELECTIONS[test](x), x, 0))


def test_clamp(tmp_path):
    x = arguments()
    six = "%six = arith.constant 6.0 : f32"
    actual = apply("math.clampf %v to [%zero, %six]", x, tmp_path, [], before=six)
    np.testing.assert_array_equal(actual, np.clip(x, 0, 6))
