"""Every value of every knob gives the same results, at other sizes than the tuned one too."""

import json
import os

import numpy as np
import pytest

import tir
from tests.e2e import networks
from tests.e2e.graph import Graph
from tests.e2e.harness import assert_close, peer, save
from tests.tuning.runs import records

TRIALS = int(os.environ.get("TIR_TEST_CASES", 10))


def product(g, n):
    x = g.op("MatMul", g.input([n, 130]), g.input([130, 75]))
    return g.op("Relu", g.op("Add", x, g.weight([75])))


def attention(g, n):
    scores = g.op("MatMul", g.input([2, n, 24]), g.input([2, 24, 50]))
    return g.op("MatMul", g.op("Softmax", scores), g.input([2, 50, 24]))


KERNELS = {
    "product": product,
    "dense": lambda g, n: networks.dense(g, g.input([n, 200]), 200, 100),
    "row_by_matrix": lambda g, n: g.op("MatMul", g.input([1, n]), g.input([n, 301])),
    "matrix_by_column": lambda g, n: g.op("MatMul", g.input([n, 530]), g.input([530])),
    "convolution": lambda g, n: networks.conv_norm(g, g.input([1, 16, n, 9]), 16, 24, 3, 1),
    "depthwise": lambda g, n: g.op(
        "Conv", g.input([1, 16, n, 19]), g.weight([16, 1, 3, 3]), group=16, pads=[1] * 4
    ),
    "attention": attention,
    "softmax": lambda g, n: g.op("Softmax", g.input([n, 300])),
    "column_maxima": lambda g, n: g.op("ReduceMax", g.input([700, n]), g.constant([0], np.int64)),
    "transpose": lambda g, n: g.op("Transpose", g.input([n, 200])),
}


@pytest.mark.parametrize("target", ["cpu", "cpu -mcpu=x86-64", "cuda"])
@pytest.mark.parametrize("name", KERNELS)
def test_random_schedules(name, target, tmp_path):
    graph = Graph(name)
    graph.output(KERNELS[name](graph, graph.symbol("n")))
    model, database = save(graph, tmp_path), tmp_path / "db.jsonl"
    trials = TRIALS if target == "cpu" else TRIALS // 2
    flags = ["--search=random"]
    kernels = tir.tune(model, database, trials=trials, sizes={"n": 37}, target=target, flags=flags)
    assert sum(kernel.trials for kernel in kernels) == len(records(tmp_path)) - len(
        repeated(tmp_path)
    )
    assert records(tmp_path)
    assert records(tmp_path, "failed") == []

    # Whatever its speed was, the last is made the one to use.
    database.write_text(json.dumps(records(tmp_path)[-1] | {"status": "kept"}))
    module = tir.load(tir.compile(model, target=target, tuning_db=database))
    for size in (1, 101):
        feed = {
            x.name: graph.rng.standard_normal([size if s == "n" else s for s in x.shape], "f4")
            for x in module["main"].inputs
        }
        assert_close(module(**feed), peer(model)(feed)[0])


def repeated(folder):
    """The records of winners that were measured again."""
    keys = [(record["kernel"], record["schedule"]) for record in records(folder)]
    return [key for position, key in enumerate(keys) if key in keys[:position]]


def test_a_seed_repeats_and_another_differs(tmp_path):
    graph = Graph("product")
    graph.output(product(graph, 20))

    def first_batch(seed):
        (tmp_path / "db.jsonl").unlink(missing_ok=True)
        tir.tune(graph.model(), tmp_path / "db.jsonl", trials=4, flags=[f"--seed={seed}"])
        return [record["schedule"] for record in records(tmp_path)][:2]

    assert first_batch(1) == first_batch(1) != first_batch(2)


def test_equal_kernels_are_one_task(tmp_path):
    graph = Graph("layers")
    x = graph.input([8, 64])
    for _ in range(3):
        x = graph.op("Relu", networks.dense(graph, x, 64, 64))
    graph.output(x)
    (kernel,) = tir.tune(graph.model(), tmp_path / "db.jsonl", trials=2)
    assert (kernel.calls, kernel.trials) == (3, 2)
    assert 0 < kernel.after_ms <= kernel.before_ms
