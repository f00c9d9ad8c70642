"""Kernels that nearly fit a rule or an instruction give the same results as without any rule."""

import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks.gpu.program import DTYPES, tool

KERNELS = sorted((Path(__file__).parent / "odd_kernels").glob("*.mlir"))


def run(kernel, flag, folder):
    """Every dynamic size is 0. Returns the one result."""
    values, inputs = np.random.default_rng(0), []
    signature = re.search(r"tir\.func.*", kernel.read_text())[0].split("out %")[0]
    for shape, dtype in re.findall(r"buffer<\[(.*?)\], (\w+)>", signature):
        sizes = [int(size) if size.isdigit() else 0 for size in shape.split(", ")]
        path = folder / f"{len(inputs)}.npy"
        np.save(path, values.standard_normal(sizes).astype(DTYPES[dtype]))
        inputs.append(f"--input={path}")
    tool("tir-compile", kernel, flag, "-o", folder / "kernel.so")
    tool("tir-run", folder / "kernel.so", *inputs, f"--output={folder / 'result.npy'}")
    return np.load(folder / "result.npy")


@pytest.mark.parametrize("arch", ["sm_80", "sm_90a"])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.stem)
def test_results(kernel, arch, tmp_path, monkeypatch):
    if kernel.stem.startswith("loader") and arch != "sm_90a":
        pytest.skip("only sm_90a has TMA")
    monkeypatch.setenv("SIMULATED_STRICT", "1")
    actual = run(kernel, f"--target=cuda -arch={arch}", tmp_path)
    # With no rows to copy, this one writes nothing.
    if kernel.stem == "loader_of_nothing":
        assert actual.shape == (32, 32)
        return
    expected = run(kernel, "--reference", tmp_path)
    # Only attention rounds anything to f16.
    error = 1e-3 if "epilogue" in kernel.stem else 1e-5
    np.testing.assert_allclose(actual, expected, atol=error * np.abs(expected).max(), rtol=0)
