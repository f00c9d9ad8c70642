"""Every op that a kernel may hold gives on a GPU what it gives on the host's plain path."""

import itertools
import math

import numpy as np
import pytest

from benchmarks.gpu.program import call, tool

INTEGERS = [
    0,
    1,
    -1,
    2,
    -2,
    3,
    7,
    -7,
    8,
    31,
    64,
    100,
    127,
    -128,
    32767,
    -32768,
    2**31 - 1,
    -(2**31),
]
INTEGERS += [2**53 + 1, 2**63 - 1, -(2**63)]
FLOATS = [0, -0.0, 1, -1, 0.5, -1.5, 2.5, 3, 1e-3, 7.25, -20, 80, -90, 300, 1e4, 3e9, -1e19]
FLOATS += [np.inf, -np.inf, np.nan]

ON_INTEGERS = [
    "addi",
    "subi",
    "muli",
    "divsi",
    "divui",
    "remsi",
    "remui",
    "ceildivsi",
    "ceildivui",
    "floordivsi",
    "andi",
    "ori",
    "xori",
    "shli",
    "shrsi",
    "shrui",
    "minsi",
    "minui",
    "maxsi",
    "maxui",
]
EXACT = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"]
ROUNDING = ["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"]
FUNCTIONS = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log10",
    "log1p",
    "log2",
    "rsqrt",
    "sin",
    "sinh",
    "tan",
    "tanh",
]


def binary(name, t):
    return f"%r = {name} %a, %b : {t}"


def unary(name, t):
    return f"%r = {name} %a : {t}"


def through(there, middle, back, t):
    return f"%m = arith.{there} %a : {t} to {middle}\n%r = arith.{back} %m : {middle} to {t}"


def compared(op, predicate, t):
    widen = "extui" if op == "cmpi" else "uitofp"
    return f"%c = arith.{op} {predicate}, %a, %b : {t}\n%r = arith.{widen} %c : i1 to {t}"


def on_integers(t):
    bodies = [binary(f"arith.{name}", t) for name in ON_INTEGERS] + [binary("math.ipowi", t)]
    bodies += [unary(f"math.{name}", t) for name in ("absi", "ctlz", "cttz", "ctpop")]
    bodies += [
        compared("cmpi", p, t)
        for p in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
    ]
    bodies += [through("trunci", "i1", back, t) for back in ("extsi", "extui")]
    for middle in ("f16", "bf16", "f32", "f64"):
        bodies += [through("sitofp", middle, "fptosi", t), through("uitofp", middle, "fptoui", t)]
    return bodies


def on_floats(t):
    bodies = [binary(f"arith.{name}", t) for name in EXACT]
    bodies += [binary("math.copysign", t), unary("arith.negf", t)]
    bodies += [unary(f"math.{name}", t) for name in ROUNDING]
    predicates = [
        "oeq",
        "ogt",
        "oge",
        "olt",
        "ole",
        "one",
        "ord",
        "ueq",
        "ugt",
        "uge",
        "ult",
        "ule",
        "une",
        "uno",
    ]
    bodies += [compared("cmpf", predicate, t) for predicate in predicates]
    for test in ("isnan", "isinf", "isfinite", "isnormal"):
        bodies.append(f"%c = math.{test} %a : {t}\n%r = arith.uitofp %c : i1 to {t}")
    for middle in ("i8", "i32", "i64"):
        bodies += [through("fptosi", middle, "sitofp", t), through("fptoui", middle, "uitofp", t)]
    if t in ("f32", "f64"):
        bodies += [through("truncf", middle, "extf", t) for middle in ("f16", "bf16")]
    return bodies


def functions(t):
    bodies = [unary(f"math.{name}", t) for name in FUNCTIONS]
    return bodies + [binary(f"math.{name}", t) for name in ("powf", "atan2")]


def kernel(bodies, t):
    """One block, so one launch, whose result has a row for each body."""
    steps = "\n".join(
        body.replace("%r", f"%r{i}").replace("%m", f"%m{i}").replace("%c", f"%c{i}")
        for i, body in enumerate(bodies)
    )
    rows, results = f"buffer<[n], {t}>", f"buffer<[{len(bodies)}, n], {t}>"
    into = ", ".join(f"%y[{i}, i] : {results}" for i in range(len(bodies)))
    return f"""tir.func @main(%x: {rows}, %z: {rows}, out %y: {results}) {{
      tir.block "all" spatial(i < n) into {into} {{
        %a = tir.load %x[i] : {rows}
        %b = tir.load %z[i] : {rows}
        {steps}
        tir.yield {", ".join(f"%r{i}" for i in range(len(bodies)))} : {", ".join([t] * len(bodies))}
      }}
    }}"""


DTYPES = {"i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "bf16": "f4"}
DTYPES |= {"f32": "f4", "f64": "f8"}
# OpenCL allows its functions up to 16 units in the last place.
STEPS = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 16 * 2.0**-23, "f64": 16 * 2.0**-52}


@pytest.mark.parametrize("target", ["opencl", "cuda"])
@pytest.mark.parametrize(
    ("make", "t"),
    [(on_integers, t) for t in ("i8", "i16", "i32", "i64")]
    + list(itertools.product([on_floats, functions], STEPS)),
)
def test_ops(make, t, target, tmp_path):
    bodies = make(t)
    (tmp_path / "all.mlir").write_text(kernel(bodies, t))
    values = INTEGERS if make is on_integers else FLOATS
    with np.errstate(over="ignore"):
        inputs = np.array(list(itertools.product(values, values))).T.astype(DTYPES[t])[:, :-1]

    def run(flag):
        tool("tir-compile", tmp_path / "all.mlir", flag, "-o", tmp_path / "all.so")
        return call(["tir-run", tmp_path / "all.so"], inputs, tmp_path)

    for body, actual, expected in zip(
        bodies, run(f"--target={target}"), run("--reference"), strict=True
    ):
        if make is functions:
            tiny = np.finfo(expected.dtype).tiny
            np.testing.assert_allclose(actual, expected, STEPS[t], tiny, err_msg=body)
            continue
        np.testing.assert_array_equal(actual, expected, body)
        zeros = expected == 0
        np.testing.assert_array_equal(np.signbit(actual[zeros]), np.signbit(expected[zeros]), body)


@pytest.mark.parametrize(
    ("name", "exact", "units"),
    [("erf", np.vectorize(math.erf), 7), ("tanh", np.tanh, 7), ("exp", np.exp, 4)],
)
@pytest.mark.parametrize("t", ["f32", "f16"])
def test_cudas_approximations_keep_their_bounds_and_need_no_library(
    name, exact, units, t, tmp_path
):
    (tmp_path / "f.mlir").write_text(kernel([unary(f"math.{name}", t)], t))
    tool(
        "tir-compile", tmp_path / "f.mlir", "--target=cuda -libclc=absent", "-o", tmp_path / "f.so"
    )
    sizes = np.geomspace(1e-6, 88 if t == "f32" else 11, 4000)
    x = np.concatenate([sizes, -sizes, np.linspace(-5, 5, 4000)]).astype(DTYPES[t])
    (actual,) = call(["tir-run", tmp_path / "f.so"], [x, x], tmp_path)
    expected = exact(x.astype(np.float64))
    errors = np.abs(actual - expected) / np.spacing(np.abs(expected).astype(x.dtype))
    assert errors.max() <= (units if t == "f32" else 0.51)
