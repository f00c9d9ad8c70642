"""Whole networks with seeded weights and a dynamic batch."""

import itertools
import math

from tests.e2e.graph import Graph


def he_weight(g, shape):
    """Weights that keep activations near 1 from layer to layer."""
    return g.constant(g.rng.normal(0, math.sqrt(2 / math.prod(shape[1:])), shape))


def dense(g, x, inputs, outputs):
    return g.op("Gemm", x, he_weight(g, [outputs, inputs]), g.weight([outputs]), transB=1)


def conv_norm(g, x, inputs, outputs, kernel, stride):
    weight = he_weight(g, [outputs, inputs, kernel, kernel])
    x = g.op("Conv", x, weight, strides=[stride] * 2, pads=[kernel // 2] * 4)
    scale, variance = (g.constant(g.rng.uniform(0.5, 1.5, outputs)) for _ in range(2))
    bias, mean = (g.constant(g.rng.normal(0, 0.2, outputs)) for _ in range(2))
    return g.op("BatchNormalization", x, scale, bias, mean, variance)


def residual_block(g, x, inputs, outputs):
    stride = 1 if inputs == outputs else 2
    y = g.op("Relu", conv_norm(g, x, inputs, outputs, 3, stride))
    y = conv_norm(g, y, outputs, outputs, 3, 1)
    shortcut = x if stride == 1 else conv_norm(g, x, inputs, outputs, 1, stride)
    return g.op("Relu", g.op("Add", y, shortcut))


def resnet(widths, side, classes):
    """A stem of the first width, then a residual block of each further one."""
    g = Graph("resnet")
    x = g.input([g.symbol("batch"), 3, side, side], "image")
    x = g.op("Relu", conv_norm(g, x, 3, widths[0], 7, 2))
    x = g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for inputs, outputs in itertools.pairwise(widths):
        x = residual_block(g, x, inputs, outputs)
    x = g.op("Flatten", g.op("GlobalAveragePool", x))
    g.output(dense(g, x, widths[-1], classes))
    return g


def resnet18():
    return resnet([64, 64, 64, 128, 128, 256, 256, 512, 512], side=224, classes=1000)


def mlp():
    g = Graph("mlp")
    x = g.input([g.symbol("batch"), 784])
    x = g.op("Relu", dense(g, x, 784, 128))
    x = g.op("MatMul", x, g.constant(g.rng.normal(0, 0.1, [128, 10])))
    g.output(g.op("Softmax", g.op("Add", x, g.weight([10]))))
    return g
