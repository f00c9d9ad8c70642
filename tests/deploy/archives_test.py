"""Static archives link into a C program, with nothing but the runtime."""

import re
import subprocess

import pytest

from tests.deploy.programs import check_app, link_app, shifted_sine
from tests.e2e.harness import tool


@pytest.mark.parametrize("targets", [("cpu", "cpu"), ("cuda", "cpu"), ("opencl", "cuda")])
@pytest.mark.parametrize("flag", ["-Wl,--no-gc-sections", "-Wl,--gc-sections"])
def test_two_models_in_one_program(targets, flag, tmp_path):
    app = link_app(tmp_path, targets, flag)
    check_app(app)
    needed = re.findall(r"\[(lib[^.]*)\.so", tool("readelf", "-d", app))
    assert set(needed) <= {"libc", "libm", "libgcc_s", "libstdc++"}
    assert not re.search("llvm|mlir|absl|Py_", tool("nm", app))


@pytest.mark.parametrize("flag", ["-Wl,--no-gc-sections", "-Wl,--gc-sections"])
def test_static_program(flag, tmp_path):
    check_app(link_app(tmp_path, ["cpu", "cpu"], "-static", flag))


def test_the_runtime_is_small_and_has_no_initialiser(tmp_path):
    app = link_app(tmp_path, ["cpu", "cpu"], "-s")
    assert app.stat().st_size < 300_000
    sections = tool("readelf", "-SW", "distribution/lib/libtir_runtime.a", tmp_path / "first.a")
    assert ".init_array" not in sections


def test_archives_repeat_and_take_any_name(tmp_path):
    (tmp_path / "model.mlir").write_text(shifted_sine(1))
    archive = tmp_path / '3 é";.a'
    contents = set()
    for _ in range(2):
        tool("tir-compile", tmp_path / "model.mlir", "-o", archive)
        contents.add(archive.read_bytes())
    assert len(contents) == 1
    assert "extern const TirModel tir_model_3_C3A9__;" in archive.with_suffix(".h").read_text()
    done = subprocess.run(["tir-run", archive, "--describe"], capture_output=True, text=True)
    assert "error: this is a static archive; link it into a program" in done.stderr
