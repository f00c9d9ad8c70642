"""Matrix products agree with ONNX Runtime or NumPy for random shapes."""

import json

import numpy as np
from onnx import numpy_helper

from tests.e2e import operators
from tests.e2e.graph import RAGGED
from tests.e2e.harness import Compiled, save, tool

# Some sizes pass those of the blocks that fit in a cache.
SIZES = [*RAGGED, 130, 235, 515]


def test_matmul(graph, check):
    m, k, n = (graph.size(name, SIZES, large=1031) for name in "mkn")
    check(graph.op("MatMul", graph.input([m, k]), graph.operand([k, n])))


def test_matmul_of_batches_and_vectors(graph, flags, tmp_path):
    """NumPy is the judge, since ONNX Runtime refuses to broadcast an empty batch."""
    g = graph
    m, k, n = (g.random.choice(RAGGED) for _ in range(3))
    batch = [g.size("b", [1, 2, 5], large=37), *[3] * g.random.randint(0, 1)]
    left, right = [*batch, m, k], [*operators.broadcastable(g, batch), k, n]
    left, right = g.random.choice(
        [(left, right), (left, right), ([m, k], [*batch, k, n]), (left, [k]), ([k], [*batch, k, n])]
    )
    g.output(g.op("MatMul", g.input(left), g.operand(right)))
    compiled = Compiled(save(g, tmp_path), tmp_path, *flags)
    constants = [numpy_helper.to_array(constant) for constant in g.constants]
    for feed in g.feeds():
        compiled.check(feed, [np.matmul(*feed.values(), *constants)])


def test_gemm(graph, check):
    g = graph
    m, k, n = g.size("m", SIZES), g.random.choice(SIZES), g.random.choice(SIZES)
    flip_a, flip_b = g.random.randint(0, 1), g.random.randint(0, 1)
    a = g.input([k, m] if flip_a else [m, k])
    b = g.operand([n, k] if flip_b else [k, n])
    c = [g.operand(operators.broadcastable(g, [m, n]))] if g.chance(0.8) else []
    alpha, beta = (g.random.choice([1.0, 1.0, 0.5, -2.0]) for _ in range(2))
    check(g.op("Gemm", a, b, *c, transA=flip_a, transB=flip_b, alpha=alpha, beta=beta))


def test_profile_counts_each_product_once(graph, tmp_path):
    """Whatever the tiles and their tails are."""
    m, k, n = (graph.random.choice([14, 67, 200]) for _ in range(3))
    graph.output(graph.op("MatMul", graph.input(["m", k]), graph.input([k, n])))
    compiled = Compiled(save(graph, tmp_path), tmp_path, "--target=cpu")
    report = tool("tir-run", compiled.path, "--profile", "--json", "--runs=1", f"--dim=m={m}")
    (kernel,) = json.loads(report)["kernels"]
    assert (kernel["operations"], kernel["bytes"]) == (2 * m * k * n, 4 * (m * k + k * n + m * n))
