"""A case of the onnx package for each operator. `./dev onnx-tests` runs them all."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from scripts.onnx_suite.cases import find_cases, group_by_operator
from scripts.onnx_suite.run import Verdict, find_difference, run_case

FLAGS = [f"--target={os.environ.get('TIR_TEST_GPU', 'cpu')}"]
CASES = group_by_operator(find_cases(["node", "simple"]))
# For each operator in the support table, how many of its cases pass, and how many it has.
PROMISED = {
    operator: (int(passed), int(total))
    for operator, passed, total in re.findall(
        r"^\| (\S+) \| (\d+) of (\d+) \|", Path("docs/onnx-support.md").read_text(), re.MULTILINE
    )
}


@pytest.mark.parametrize("operator", CASES)
def test_operator(operator):
    """Runs its cases until one passes. The table says whether any may be refused on the way."""
    passed, total = PROMISED[operator]
    for case in CASES[operator]:
        outcome = run_case(case, FLAGS)
        if outcome.verdict == Verdict.PASS:
            assert passed > 0, "the support table is stale; run ./dev onnx-tests"
            return
        assert outcome.verdict == Verdict.REFUSAL, f"{case.name}: {outcome.message}"
        assert passed < total, f"{case.name}: {outcome.message}"
        if passed == 0:
            return
    pytest.fail("every case is refused")


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (np.float32([1.002]), np.float32([1])),
        (np.float32([np.nan]), np.float32([1])),
        (np.float32([[1]]), np.float32([1])),
        (np.float64([1]), np.float32([1])),
        (np.int64(2**60 + 1), np.int64(2**60)),
    ],
)
def test_the_runner_sees_differences(actual, expected):
    assert find_difference(actual, expected)


@pytest.mark.parametrize(
    "case",
    find_cases(["*_empty_set", "*_zero_size_splits_*", "test_det_*"]),
    ids=lambda case: case.name,
)
def test_empty_tensors_and_dimensions_of_one(case):
    outcome = run_case(case, FLAGS)
    assert outcome.verdict == Verdict.PASS, outcome.message
