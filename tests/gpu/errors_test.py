"""What tir-run says when the machine cannot run an artifact, and how it chooses a device."""

import itertools
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from benchmarks.gpu.program import Program, tool


def build(folder, target, dtype="f32"):
    p = Program(dtype)
    x = p.input("n")
    p.op("add", p.op("cumsum", x, rest="axis 0"), x)
    (folder / "model.mlir").write_text(p.text())
    tool("tir-compile", folder / "model.mlir", f"--target={target}", "-o", folder / "model.so")
    return folder / "model.so"


def run(artifact, *flags, before=(), **settings):
    command = [*before, "tir-run", artifact, "--benchmark", "--runs=2", "--warmup=1", *flags]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)


def assert_refused(done, *parts):
    assert done.returncode == 1
    for part in ("model.so: error: ", *parts):
        assert part in done.stderr


def damage(artifact, good, bad):
    artifact.write_bytes(artifact.read_bytes().replace(good, bad))


@pytest.mark.parametrize("target", ["cuda", "opencl"])
def test_no_driver(target, tmp_path):
    artifact = build(tmp_path, target)
    assert_refused(run(artifact, "--driver=absent.so"), "absent.so", "cannot be loaded", "install")
    assert_refused(run(artifact, "--driver=libm.so.6"), "'libm.so.6' has no function")
    assert f"device '{target}'" in tool("tir-run", artifact, "--describe")


def test_no_device(tmp_path):
    assert_refused(run(build(tmp_path, "cuda"), SIMULATED_DEVICES=""), "finds no device")
    done = run(build(tmp_path, "opencl"), OCL_ICD_VENDORS=str(tmp_path))
    assert_refused(done, "no driver offers a device; install")


def test_device_too_old_and_choice_of_another(tmp_path):
    artifact = build(tmp_path, "cuda -arch=sm_90")
    machine = {"SIMULATED_DEVICES": "86,90"}
    assert_refused(
        run(artifact, **machine),
        "needs sm_90 or later, but Simulated GPU A is sm_86",
        "compile with --target='cuda -arch=sm_86'",
    )
    for choice in ("1", "gpu b"):
        assert run(artifact, f"--device={choice}", **machine).returncode == 0
    done = run(artifact, "--device=2", **machine)
    assert_refused(done, "no device '2'; choose from: 0 (Simulated GPU A), 1 (Simulated GPU B)")


@pytest.mark.parametrize(
    ("arch", "device", "complaint", "advice"),
    [
        ("sm_90a", "100", "needs sm_90a, which no other architecture runs", "-arch=sm_100'"),
        ("sm_90a", "89", "needs sm_90a", "-arch=sm_89'"),
        ("sm_80", "72", "needs sm_80 or later, but Simulated GPU A is sm_72", "-arch=sm_70'"),
        ("sm_120", "103", "needs sm_120 or later", "-arch=sm_100'"),
        ("sm_80", "61", "is sm_61", "tir needs sm_70 or later"),
    ],
)
def test_advice_names_an_architecture_of_the_compilers(arch, device, complaint, advice, tmp_path):
    artifact = build(tmp_path, f"cuda -arch={arch}")
    assert_refused(run(artifact, SIMULATED_DEVICES=device), complaint, advice)


def test_a_vendors_own_opencl_library_serves_as_the_driver(tmp_path):
    library = Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()
    done = run(build(tmp_path, "opencl"), f"--driver={library}", OCL_ICD_VENDORS=str(tmp_path))
    assert done.returncode == 0, done.stderr


def test_kernel_that_fails_to_build(tmp_path):
    artifact = build(tmp_path, "cuda")
    damage(artifact, b"add.rn.f32", b"odd.rn.f32")
    assert_refused(run(artifact), "cannot build the artifact's kernels", "odd.rn.f32")
    artifact = build(tmp_path, "opencl")
    damage(artifact, b"get_local_id", b"get_lokal id")
    assert_refused(run(artifact), "cannot build the artifact's kernels; it says:", "get_lokal")


def test_memory_runs_out(tmp_path):
    done = run(build(tmp_path, "cuda"), "--dim=n=100000", SIMULATED_BYTES="500000")
    assert_refused(done, "where n = 100000: out of memory on Simulated GPU A")
    small = ["oclgrind", "--global-mem-size", "500000"]
    done = run(build(tmp_path, "opencl -split-workspace=true"), "--dim=n=200000", before=small)
    assert_refused(done, "out of memory on Oclgrind Simulator", "the device allows 500000")


def test_groups_too_large_for_the_device(tmp_path):
    small = ["oclgrind", "--max-wgsize", "32"]
    assert_refused(run(build(tmp_path, "opencl"), before=small), "'opencl -max-threads=32'")
    assert run(build(tmp_path, "opencl -max-threads=32"), before=small).returncode == 0


def test_any_call_of_the_driver_may_fail(tmp_path):
    """A failure is an error or, in cleaning up, harmless. It never gives a wrong result."""
    artifact, log = build(tmp_path, "cuda"), tmp_path / "calls"
    np.save(tmp_path / "x.npy", np.float32([1, 2, 4]))
    flags = [f"--input={tmp_path}/x.npy", f"--output={tmp_path}/y.npy"]
    assert run(artifact, *flags, SIMULATED_LOG=str(log)).returncode == 0
    for number, name in zip(itertools.count(1), log.read_text().splitlines()):
        (tmp_path / "y.npy").unlink(missing_ok=True)
        done = run(artifact, *flags, SIMULATED_FAILURE=str(number))
        if done.returncode == 0:
            assert any(word in name for word in ("Destroy", "Free", "Unload", "Release", "Synchr"))
            assert np.load(tmp_path / "y.npy").tolist() == [2, 5, 11]
        else:
            assert_refused(done, "CUDA cannot ", "(code 999)")


def test_a_profile_reports_each_failure_of_the_driver(tmp_path):
    artifact, log = build(tmp_path, "cuda"), tmp_path / "calls"

    def profile(**settings):
        command = ["tir-run", artifact, "--profile", "--runs=1", "--warmup=0"]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)

    assert profile(SIMULATED_LOG=str(log)).returncode == 0
    calls = log.read_text().splitlines()
    launches = [number for number, name in enumerate(calls, 1) if "Launch" in name]
    assert launches
    for number in launches:
        assert_refused(profile(SIMULATED_FAILURE=str(number)), "CUDA cannot launch a kernel")


def test_only_a_sticky_error_asks_for_a_restart(tmp_path):
    artifact = build(tmp_path, "cuda")
    assert "restart" not in run(artifact, SIMULATED_FAILURE="12").stderr
    damage(artifact, b"st.global", b"st.shared")
    assert_refused(run(artifact), "(code 719)", "the process must restart")


def test_built_programs_are_cached(tmp_path):
    artifact, cache = build(tmp_path, "opencl"), tmp_path / "cache"

    def use():
        assert run(artifact, f"--kernel-cache={cache}").returncode == 0
        (entry,) = cache.iterdir()
        return entry, entry.stat().st_mtime_ns

    entry, first = use()
    assert use()[1] == first
    size = entry.stat().st_size
    os.truncate(entry, size - 100)
    assert use()[1] != first
    assert entry.stat().st_size > size - 100
    assert run(artifact, f"--kernel-cache={artifact}/unwritable").returncode == 0
