"""Whichever passes run, in whichever order, the result is the same or the error says what to do."""

import functools
import os
import random
import re
import subprocess

import pytest

from tests.e2e import networks
from tests.e2e.graph import Graph
from tests.e2e.harness import Compiled, peer, save, tool

SEQUENCES = 8 * int(os.environ.get("TIR_TEST_SEEDS", "3"))

# They need an option or a script, or their purpose is to change what the module offers.
LEFT_OUT = re.compile(
    r"transform-.*|tir-(annotate|fix-dims|bind-inputs|load-schedule|extract-schedule|apply-tuning)"
    r"|tir-(target-stages|verify-phase)"
    r"|relax-(draw-graph|fuse-patterns|convert-layout|mixed-precision|extract-parameters)"
    r"|symbol-privatize|composite-fixed-point-pass|snapshot-op-locations"
)
# In the order of the pipeline.
NEEDED = [
    "tir-set-target",
    "relax-legalize",
    "relax-bufferize",
    "tir-plan-memory",
    "tir-to-upstream",
]
OPTIONAL = [
    "canonicalize",
    "cse",
    "relax-simplify",
    "relax-cancel-transposes",
    "relax-fold-batch-norm",
    "relax-fold-constants",
    "relax-fuse-ops",
    "tir-inline-blocks",
    "relax-chain-layers",
    "relax-block-layouts",
    "relax-pack-weights",
    "relax-deduplicate-kernels",
    "tir-slice-batches",
    "tir-merge-rows",
    "tir-apply-rules",
    "tir-warn-unused-annotations",
    "tir-specialize-tails",
]


def branches():
    g = Graph("branches")
    x = g.input([g.symbol("batch"), 6, 5])
    y = g.op("Relu", g.op("MatMul", g.op("Transpose", x, perm=[0, 2, 1]), x))
    g.output(g.op("Softmax", g.op("Sub", y, g.op("Mul", y, g.weight([5])))), g.op("Flatten", y))
    return g


MODELS = [lambda: networks.resnet([8, 20], side=10, classes=7), networks.mlp, branches]


@functools.cache
def registered_passes():
    listed = re.findall(r"^  --([\w-]+)", tool("tir-opt", "--list-passes"), re.MULTILINE)
    return [name for name in listed if not LEFT_OUT.fullmatch(name)]


def check(g, model, source, *flags):
    feed = g.feed(batch=3)
    Compiled(source, model.parent, *flags).check(feed, peer(model)(feed))


@pytest.mark.parametrize("flag", ["-O0", "-O1", *(f"--disable-pass={name}" for name in OPTIONAL)])
def test_level_or_omission(flag, tmp_path):
    g = MODELS[0]()
    model = save(g, tmp_path)
    check(g, model, model, flag)


@pytest.mark.parametrize("make", MODELS)
def test_no_pass_of_the_pipeline_is_blamed(make, tmp_path):
    Compiled(save(make(), tmp_path), tmp_path, "--check-each-pass")


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_random_sequence(seed, tmp_path):
    chance = random.Random(seed)
    g = chance.choice(MODELS)()
    model, text, result = save(g, tmp_path), tmp_path / "in.mlir", tmp_path / "out.mlir"
    tool("tir-translate", "--import-onnx", model, "-o", text)

    # Without a start on the pipeline, few sequences would reach kernels or upstream IR.
    passes = NEEDED[: chance.randrange(len(NEEDED) + 1)]
    for _ in range(chance.randint(2, 8)):
        name = chance.choice(chance.choice([registered_passes(), OPTIONAL]))
        passes.insert(chance.randint(min(1, len(passes)), len(passes)), name)
    print(*passes)  # Shown if the test fails.
    command = ["tir-opt", text, *(f"--{name}" for name in passes), "-o", result]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        return check(g, model, result)
    error = next(line for line in done.stderr.splitlines() if "error:" in line)
    assert done.returncode == 1, error
    assert any(name in error.partition("run ")[2] for name in NEEDED), error


@pytest.mark.parametrize("make", MODELS)
def test_output_is_the_same_on_each_run_and_thread_count(make, tmp_path):
    model, text = save(make(), tmp_path), tmp_path / "in.mlir"
    tool("tir-translate", "--import-onnx", model, "-o", text)
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    outputs = []
    for prefix, flags in [([], []), ([], []), ([], ["--mlir-disable-threading"]), (one_core, [])]:
        folder = tmp_path / f"run{len(outputs)}"
        folder.mkdir()
        tool(*prefix, "tir-opt", text, "--tir-pipeline", *flags, "-o", folder / "out.mlir")
        tool(*prefix, "tir-compile", model, *flags, "-o", folder / "out.so")
        outputs.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert all(output == outputs[0] for output in outputs)
