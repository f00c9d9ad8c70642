"""Fails or interrupts each call by which a tool changes a file, one after another."""

import itertools
import json
import os
import re
import shutil
import signal
from pathlib import Path
from xml.dom import minidom

import onnx
import pytest

from tests.tools.files import folder
from tests.tools.files.folder import assert_is_error, run, snapshot, start

SHIM = folder.ROOT / "tests/tools/files/libfaults.so"
INTERRUPTS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
IN_PLACE = "tir-opt m.mlir --relax-fold-constants -o m.mlir"
KERNEL = """
relax.func @main(%x: tensor<[64, 64], f32>) -> tensor<[64, 64], f32> {
  %y = relax.matmul %x, %x : tensor<[64, 64], f32>, tensor<[64, 64], f32>
  relax.return %y : tensor<[64, 64], f32>
}"""

# Each command follows those that make its inputs and its old outputs.
COMMANDS = {
    "opt_in_place": [IN_PLACE],
    "opt_passes": [
        "touch p.safetensors",
        "tir-opt m.mlir --relax-draw-graph=file=g.dot "
        "--relax-extract-parameters=file=p.safetensors -o m.mlir",
    ],
    "translate": ["tir-translate --import-onnx other.onnx -o m.mlir"],
    "translate_anew": ["tir-translate --import-onnx other.onnx -o new.mlirbc"],
    "library": [
        "tir-compile other.onnx -O0 -o m.so --save-parameters=p.safetensors",
        "tir-compile m.mlir --reference -o m.so --save-parameters=p.safetensors",
    ],
    "archive": [
        "tir-compile other.onnx -O0 -o m.a --save-parameters=p.safetensors",
        "rm m.h",
        "tir-compile m.mlir --reference -o m.a --save-parameters=p.safetensors",
    ],
    "run": [
        "tir-compile m.mlir -O0 -o m.so",
        "cp x.npy y.npy",
        "cp x.npy z.npy",
        "tir-run m.so --input=x.npy --output=y.npy --output=z.npy",
    ],
    "reduce": ["cp m.mlir small.mlir", "tir-reduce empty.mlir -o small.mlir -- false {}"],
}


def restore(files):
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, contents in sorted(files.items()):
        Path(name).mkdir() if contents is None else Path(name).write_bytes(contents)


def prepare(*commands):
    """Runs them, and returns the files before and after the last."""
    folder.save_model()
    onnx.save(folder.make_model(folder.V + 1), "other.onnx")
    Path("empty.mlir").write_text("func.func private @unused()")
    for command in commands:
        old = snapshot()
        run(command)
    return old, snapshot()


def disturb(command, old, fault, is_plain=False):
    """Runs the command on the old files, once for each call that can be disturbed."""
    for call in itertools.count(1):
        restore(old)
        number = {"signal": INTERRUPTS[call % 3], "kill": signal.SIGKILL}.get(fault, 0)
        settings = {"AT": call, "SIGNAL": number, "STAYS": fault == "errors", "PLAIN": is_plain}
        environment = {f"FAULT_{name}": str(int(value)) for name, value in settings.items()}
        result = start(
            command,
            env=os.environ | environment | {"LD_PRELOAD": str(SHIM)},
            # A test runner may have been started with some of them ignored.
            preexec_fn=lambda: [signal.signal(x, signal.SIG_DFL) for x in INTERRUPTS],
        )
        if b"injected" not in result.stderr:
            assert call > 3
            assert result.returncode == 0, result.stderr
            return
        if result.returncode != 0 and fault != "kill":
            assert_is_error(result)
        print(f"call {call}: {result.stderr}")
        yield result.returncode


@pytest.mark.parametrize("fault", ["error", "signal"])
@pytest.mark.parametrize(
    ("name", "is_plain"),
    [(name, False) for name in COMMANDS] + [("opt_in_place", True), ("run", True)],
)
def test_the_status_tells_which_files_are_there(name, is_plain, fault):
    old, new = prepare(*COMMANDS[name])
    assert old != new
    statuses = set()
    for status in disturb(COMMANDS[name][-1], old, fault, is_plain):
        assert snapshot() == (old if status else new)
        statuses.add(status)
    assert 1 in statuses


@pytest.mark.parametrize("fault", ["kill", "errors"])
def test_a_model_that_is_written_over_itself_always_opens(fault):
    """Here the tool has no chance to undo its steps."""
    old, _ = prepare(IN_PLACE)
    states = {}
    for _ in disturb(IN_PLACE, old, fault):
        files = snapshot()
        states[files["m.mlir"], files["m.mlir.weights"]] = files
    assert len(states) > 2
    for files in states.values():
        restore(files)
        folder.assert_compiles("m.mlir")


def test_a_tool_that_is_killed_while_it_writes_leaves_nothing():
    old, _ = prepare(*COMMANDS["library"])
    # These calls write the parameters and the objects.
    for _ in itertools.islice(disturb(COMMANDS["library"][-1], old, "kill"), 8):
        assert snapshot() == old


@pytest.mark.parametrize("fault", ["error", "signal"])
@pytest.mark.parametrize(
    "command",
    [
        "tir-compile lowered.mlir --dump-dir=stages -o m.so",
        "tir-opt m.mlir --relax-fold-constants --weights-dir=stages --log-actions-to=log",
        "tir-opt m.mlir --cse --mlir-generate-reproducer=again.mlir -o new.mlir",
    ],
)
def test_files_that_do_not_wait_for_the_result_are_whole(command, fault):
    lower = "--tir-pipeline=target=cpu --tir-specialize-tails --tir-to-upstream"
    old, new = prepare(f"tir-opt m.mlir {lower} -o lowered.mlir", "mkdir stages", command)
    for status in disturb(command, old, fault):
        files = snapshot()
        assert files.keys() <= new.keys() if status else files.keys() == new.keys()
        # The log names threads, and the list of dumps grows with each.
        varying = {"log", "stages/.tir-dumps"}
        assert all(files[name] == new[name] for name in files.keys() - varying)
        for name, contents in files.items():
            for side_file in re.findall(rb'weights<"(\w+\.weights)"', contents or b""):
                assert str(Path(name).with_name(side_file.decode())) in files
        assert all(f"{name}.weights" in files for name in files if f"{name}.weights" in new)


@pytest.mark.parametrize("fault", ["error", "signal"])
def test_tune(fault):
    Path("k.mlir").write_text(KERNEL)
    Path("plot.svg").write_text("<svg/>")
    Path("db.jsonl").touch()
    old = snapshot()
    command = "tir-tune k.mlir --db=db.jsonl --plot=plot.svg --trials=1 --search=random"
    for _ in disturb(command, old, fault):
        assert snapshot().keys() == old.keys()
        minidom.parse("plot.svg")
        for line in Path("db.jsonl").read_text().splitlines():
            assert json.loads(line)["version"] == 1


@pytest.mark.parametrize("fault", ["error", "signal"])
def test_new_pass(fault):
    old = snapshot()
    run("tir-new-pass mine")
    new = snapshot()
    for status in disturb("tir-new-pass mine", old, fault):
        assert snapshot() in ([old, new] if status else [new])
