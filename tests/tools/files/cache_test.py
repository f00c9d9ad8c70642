"""The cache of compiled kernels changes the time of compiling, and nothing else."""

import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from tests.tools.files import folder
from tests.tools.files.folder import run, start

X = np.linspace(-1, 1, 48, dtype=np.float32).reshape(6, 8)
UNARY = {"exp": np.exp, "tanh": np.tanh, "negative": np.negative, "abs": np.abs}


def save_layers(*names, size="6"):
    """Softmaxes keep the layers from fusing."""
    tensor = f"tensor<[{size}, 8], f32>"
    lines = [f"relax.func @main(%v0: {tensor}) -> {tensor} {{"]
    for i, name in enumerate(names):
        lines.append(f"%u{i} = relax.{name} %v{i} : {tensor}")
        lines.append(f"%v{i + 1} = relax.softmax %u{i} axis 1 : {tensor}")
    Path("m.mlir").write_text("\n".join([*lines, f"relax.return %v{len(names)} : {tensor}", "}"]))


def assert_computes(artifact, *names):
    expected = X
    for name in names:
        powers = np.exp(UNARY[name](expected))
        expected = powers / powers.sum(1, keepdims=True)
    np.save("x.npy", X)
    run(f"tir-run {artifact} --input=x.npy --output=y.npy")
    np.testing.assert_allclose(np.load("y.npy"), expected, rtol=1e-5)


def entries():
    """A file that is written again gets another time."""
    files = Path(os.environ["XDG_CACHE_HOME"]).glob("tir/kernels/llvmcache-*")
    return {file: file.lstat().st_mtime_ns for file in files}


def compiled(flags="", source="m.mlir", **options):
    result = start(f"tir-compile {source} -o m.so {flags}", **options)
    assert (result.returncode, result.stderr) == (0, b"")
    return Path("m.so").read_bytes()


def test_compiling_again_gives_the_same_bytes_and_compiles_nothing():
    folder.save_model()
    expected = compiled("--no-cache", "m.onnx")
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).iterdir())
    assert compiled(source="m.onnx") == expected
    assert (first := entries())
    assert compiled(source="m.onnx") == expected
    assert compiled("--mlir-disable-threading --no-cache", "m.onnx") == expected
    assert entries() == first
    folder.assert_computes("m.so")


def test_a_new_layer_is_all_that_is_compiled():
    save_layers("exp", "tanh", "abs")
    compiled("-O0")
    before = entries()
    # Every other kernel moves, and gets another name.
    save_layers("negative", "exp", "tanh", "abs")
    compiled("-O0")
    after = entries()
    assert before.items() <= after.items()
    assert len(after) == len(before) + 2  # The kernel, and the function that calls all.
    assert_computes("m.so", "negative", "exp", "tanh", "abs")


def test_all_that_decides_the_code_is_in_the_key():
    save_layers("exp", "tanh", size="n")
    variants = [
        "--target='cpu -mcpu=x86-64'",
        "--target='cpu -mcpu=haswell'",
        "--target='cpu -mcpu=znver3'",
        "--target='cpu -mcpu=znver3' --dim=n=6",
        "--target='cpu -mcpu=znver3' -O0",
        "--target='cpu -mcpu=znver3' --reference",
        "--target='cpu -mcpu=znver3' --disable-lsr",
        "--target='cpu -mtriple=aarch64-linux-gnu'",
    ]
    expected = [compiled(f"{flags} --no-cache") for flags in variants]
    assert len(set(expected)) == len(variants)
    for _ in range(2):
        assert [compiled(flags) for flags in variants] == expected


def test_constants_that_print_alike_are_told_apart():
    for value in [1.0, np.nextafter(np.float32(1), 2), -0.0, 0.0]:
        bits = np.float32(value).view(np.uint32)
        Path("m.mlir").write_text(f"""
            tir.func @f(out %y: buffer<[64], f32>) {{
              tir.block "y" spatial(i < 64) into %y[i] : buffer<[64], f32> {{
                %c = arith.constant 0x{bits:08X} : f32
                tir.yield %c : f32
              }}
            }}""")
        compiled("--mlir-elide-elementsattrs-if-larger=0")
        run("tir-run m.so --output=y.npy")
        np.testing.assert_array_equal(np.load("y.npy").view(np.uint32), np.full(64, bits))


def flip_a_bit(file, other):
    contents = bytearray(file.read_bytes())
    contents[len(contents) // 2] ^= 1
    file.write_bytes(contents)


DAMAGE = {
    "empty": lambda file, other: file.write_bytes(b""),
    "truncated": lambda file, other: file.write_bytes(file.read_bytes()[:-1]),
    "flipped": flip_a_bit,
    "swapped": lambda file, other: file.write_bytes(other),
    "folder": lambda file, other: (file.unlink(), file.mkdir()),
    "pipe": lambda file, other: (file.unlink(), os.mkfifo(file)),
    "link": lambda file, other: (file.unlink(), file.symlink_to(Path("m.mlir").absolute())),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_changes_nothing(kind):
    save_layers("exp", "tanh")
    source, expected = Path("m.mlir").read_text(), compiled("-O0")
    files = list(entries())
    contents = [file.read_bytes() for file in files]
    for file, other in zip(files, contents[1:] + contents[:1], strict=True):
        DAMAGE[kind](file, other)
    assert compiled("-O0") == expected
    assert Path("m.mlir").read_text() == source
    assert kind == "folder" or [file.read_bytes() for file in files] == contents


def test_a_cache_that_cannot_be_written_changes_nothing():
    save_layers("exp")
    expected = compiled("--no-cache")
    for cache in ["m.mlir", "/proc/none", ""]:
        assert compiled(env=os.environ | {"XDG_CACHE_HOME": cache, "HOME": ""}) == expected


def test_a_full_disk_leaves_no_entry_half_written():
    save_layers("exp")
    start(
        "tir-compile m.mlir -o m.so",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    assert not entries()


def test_processes_may_share_it():
    save_layers("exp", "tanh", "abs")
    processes = [subprocess.Popen(["tir-compile", "m.mlir", "-o", f"{i}.so"]) for i in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert {Path(f"{i}.so").read_bytes() for i in range(4)} == {compiled("--no-cache")}


def test_old_entries_go_and_other_files_stay():
    save_layers("exp")
    compiled()
    old = entries()
    kernels = next(iter(old)).parent
    shutil.copy("m.mlir", kernels / "notes")
    (kernels / "llvmcache.timestamp").touch()
    for file in kernels.iterdir():
        os.utime(file, (time.time() - 40 * 86400,) * 2)
    save_layers("abs", size="5")
    compiled()
    assert not old.items() & entries().items()
    assert (kernels / "notes").exists()
    assert not [file for file in entries() if file.stat().st_mtime < time.time() - 86400]
