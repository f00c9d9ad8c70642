"""Runs each test by the reference path and by the optimising one."""

import numpy as np
import pytest

from tests.lowering.operators.program import TYPES, Program, infer_types, write_graph


@pytest.fixture(params=[["--reference"], []], ids=["reference", "optimised"])
def build(request, tmp_path):
    with np.errstate(all="ignore"):
        yield lambda *graph: Program(tmp_path, request.param, write_graph(*graph))


@pytest.fixture
def check(build):
    """Compiles once for any `n`. `case(n)` gives named inputs, and each operator's result."""

    def run(case, sizes=(0, 1, 7, 131)):
        program = build(*map(infer_types, case(2), case(3)))
        for n in sizes:
            inputs, expected = case(n)
            program.check(inputs.values(), expected)

    return run


@pytest.fixture
def dtype(name):
    return TYPES[name]
