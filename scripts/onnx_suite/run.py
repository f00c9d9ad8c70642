"""Takes one case through tir-compile and tir-run, and judges what comes of it."""

import enum
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from scripts.onnx_suite.cases import Array, Case

RELATIVE_TOLERANCE = 1e-3
ABSOLUTE_TOLERANCE = 1e-5
TIMEOUT_SECONDS = 600

# A refusal is in the model's terms. Any other error is the compiler's own fault.
REFUSAL = re.compile(r"error: .*?((node|input|output) '.*|the model .*)", re.DOTALL)
LATE_REFUSAL = re.compile(r"error: 'main' failed.*?: (.*(is not supported|runtimes disagree).*)")
# With align_corners, their data divides by a scaled length before it is rounded.
JUDGED_BY_ONNX_RUNTIME = (
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
)


class Verdict(enum.Enum):
    PASS = "pass"
    REFUSAL = "refusal"
    WRONG = "wrong"
    CRASH = "crash"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    message: str = ""
    # The inputs that were given to --bind.
    bound: tuple[str, ...] = ()


def run_tool(*command: str | Path) -> Outcome:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Outcome(Verdict.CRASH, f"{command[0]} took more than {TIMEOUT_SECONDS} s")
    if done.returncode == 0:
        return Outcome(Verdict.PASS)
    refusal = LATE_REFUSAL.search(done.stderr) or REFUSAL.search(done.stderr)
    if done.returncode == 1 and refusal:
        return Outcome(Verdict.REFUSAL, refusal[1].strip())
    return Outcome(Verdict.CRASH, f"{command[0]} ended with {done.returncode}: {done.stderr[:600]}")


def find_difference(actual: Array, expected: Array) -> str | None:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"is {actual.dtype}{actual.shape}, and not {expected.dtype}{expected.shape}"
    same = actual == expected
    if expected.dtype.kind == "f":
        same = np.isclose(actual, expected, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True)
    if np.all(same):
        return None
    at = tuple(map(int, np.argwhere(~same)[0]))
    return f"differs in {np.sum(~same)} places; at {at} it is {actual[at]}, and not {expected[at]}"


def run_in(folder: Path, case: Case, flags: Sequence[str]) -> Outcome:
    inputs = case.read_inputs()
    files = {name: folder / f"input{i}.npy" for i, name in enumerate(inputs)}
    for name, array in inputs.items():
        np.save(files[name], array)

    artifact = folder / "model.so"
    bound: list[str] = []
    while True:
        bindings = [f"--bind={name}={files[name]}" for name in bound]
        outcome = run_tool("tir-compile", case.path, *flags, *bindings, "-o", artifact)
        asked = re.findall(r"--bind=(\S+)=FILE", outcome.message)
        if not asked or any(name in bound or inputs[name].dtype.kind == "f" for name in asked):
            break
        bound += asked
    if outcome.verdict != Verdict.PASS:
        return outcome

    expected = case.read_outputs()
    if case.name in JUDGED_BY_ONNX_RUNTIME:
        expected = onnxruntime.InferenceSession(case.path).run(None, inputs)
    outputs = [folder / f"output{i}.npy" for i in range(len(expected))]
    arguments = [f"--input={path}" for name, path in files.items() if name not in bound]
    arguments += [f"--output={path}" for path in outputs]
    outcome = run_tool("tir-run", artifact, "--kernel-cache=none", *arguments)
    if outcome.verdict != Verdict.PASS:
        return outcome
    for i, (path, array) in enumerate(zip(outputs, expected, strict=True)):
        if difference := find_difference(np.load(path), array):
            return Outcome(Verdict.WRONG, f"output {i} {difference}")
    return Outcome(Verdict.PASS, bound=tuple(bound))


def run_case(case: Case, flags: Sequence[str] = ()) -> Outcome:
    """Binds an input only if the compiler asks for that, and only one of integers or bools."""
    with tempfile.TemporaryDirectory(prefix="tir-onnx-") as folder:
        return run_in(Path(folder), case, flags)
