"""Functions that apply an operator to a value, with random attributes that suit its shape."""

import math

import numpy as np

from tests.e2e.graph import RAGGED, is_fixed

UNARY = ["Relu", "Sigmoid", "Tanh", "Neg"]
BINARY = ["Add", "Sub", "Mul", "Div", "Max", "Min"]


def spell_axis(g, axis, rank):
    return axis - rank if g.chance(0.5) else axis


def divisors(number):
    return [d for d in range(1, number + 1) if number % d == 0]


def window_axis(g, size, pooling):
    """A kernel size, a stride, a dilation and two pads that fit an axis."""
    while True:
        kernel = g.random.choice([1, 2, 3, 3, 5, 7])
        stride = g.random.choice([1, 1, 2, 3])
        dilation = g.random.choice([1, 1, 1, 2, 3])
        # Pooling has no defined result for a window that holds only padding.
        most = kernel if not pooling else kernel // 2 if dilation == 1 else 0
        before, after = g.random.randint(0, most), g.random.randint(0, most)
        least = max(1, (kernel - 1) * dilation + 1 - before - after)
        if size in g.symbols:
            g.require(size, least)
        elif size < least:
            continue
        return kernel, stride, dilation, before, after


def window(g, sizes, pooling=False):
    """The attributes of a sliding window over some axes."""
    if g.chance(0.3):
        # The windows of real networks, which have the fastest and most intricate schedules.
        kernel, stride = g.random.choice([(3, 1), (3, 1), (3, 2), (1, 1), (1, 2), (7, 2)])
        axes = [(kernel, stride, 1, kernel // 2, kernel // 2)] * len(sizes)
    else:
        axes = [window_axis(g, size, pooling) for size in sizes]
    kernels, strides, dilations, before, after = map(list, zip(*axes, strict=True))
    attributes = {"kernel_shape": kernels, "strides": strides}
    # ONNX Runtime refuses automatic padding with dilation, and crops if a stride skips elements.
    plain = all(dilation == 1 and stride <= kernel for kernel, stride, dilation, *_ in axes)
    if plain and is_fixed(sizes) and g.chance(0.2):
        return attributes | {"auto_pad": g.random.choice(["SAME_UPPER", "SAME_LOWER"])}
    return attributes | {"dilations": dilations, "pads": before + after}


def conv(g, x, grouped=False):
    _, channels, *sizes = g.shape(x)
    groups = g.random.choice(divisors(channels)[1:] or [1]) if grouped else 1
    outputs = groups * g.random.choice([1, 1, 2, 3, 8] if grouped else RAGGED)
    attributes = window(g, sizes)
    shape = [outputs, channels // groups, *attributes["kernel_shape"]]
    weight = g.input(shape) if g.chance(0.2) else g.weight(shape)
    bias = [g.operand([outputs])] if g.chance(0.5) else []
    return g.op("Conv", x, weight, *bias, group=groups, **attributes)


def batch_norm(g, x):
    channels = g.shape(x)[1:2]
    scale, bias, mean = (g.weight(channels) for _ in range(3))
    variance = g.constant(g.rng.uniform(0.5, 2, channels))
    return g.op("BatchNormalization", x, scale, bias, mean, variance, epsilon=1e-3)


def may_round_up(sizes, attributes):
    """Whether `ceil_mode` adds no window beyond the input, which opsets count differently."""
    if "pads" not in attributes or not is_fixed(sizes):
        return False
    for i, size in enumerate(sizes):
        before, after = attributes["pads"][i :: len(sizes)]
        span = (attributes["kernel_shape"][i] - 1) * attributes["dilations"][i] + 1
        stride = attributes["strides"][i]
        if math.ceil((size + before + after - span) / stride) * stride >= size + before:
            return False
    return True


def max_pool(g, x):
    sizes = g.shape(x)[2:]
    attributes = window(g, sizes, pooling=True)
    ceil_mode = may_round_up(sizes, attributes) and g.chance(0.5)
    return g.op("MaxPool", x, ceil_mode=int(ceil_mode), **attributes)


def average_pool(g, x):
    sizes = g.shape(x)[2:]
    attributes = window(g, sizes, pooling=True)
    if g.chance(0.5):
        attributes["count_include_pad"] = 1
    elif may_round_up(sizes, attributes) and g.chance(0.5):
        attributes["ceil_mode"] = 1
    return g.op("AveragePool", x, **attributes)


def global_average_pool(g, x):
    return g.op("GlobalAveragePool", x)


def reduce_mean(g, x):
    shape = g.shape(x)
    axes = g.random.sample(range(len(shape)), g.random.randint(1, len(shape)))
    for axis in axes:
        if shape[axis] in g.symbols:
            g.require(shape[axis], 1)  # The mean of nothing is undefined.
    # ONNX Runtime ignores a negative axis of an empty tensor.
    if is_fixed(shape):
        axes = [spell_axis(g, axis, len(shape)) for axis in axes]
    keepdims = g.random.randint(0, 1)
    if g.opset < 18:
        return g.op("ReduceMean", x, axes=axes, keepdims=keepdims)
    return g.op("ReduceMean", x, g.constant(axes, np.int64), keepdims=keepdims)


def softmax(g, x):
    rank = len(g.shape(x))
    return g.op("Softmax", x, axis=spell_axis(g, g.random.randrange(rank), rank))


def matmul(g, x):
    return g.op("MatMul", x, g.operand([g.shape(x)[-1], g.random.choice(RAGGED)]))


def unary(g, x):
    return g.op(g.random.choice(UNARY), x)


def broadcastable(g, shape):
    """A shape that broadcasts to `shape`."""
    return [size if g.chance(0.7) else 1 for size in shape[g.random.randint(0, len(shape)) :]]


def binary(g, x):
    kind = g.random.choice(BINARY)
    operands = [x, g.operand(broadcastable(g, g.shape(x)))]
    # A computed value may be zero, so it is never the divisor.
    return g.op(kind, *(operands if kind == "Div" or g.chance(0.5) else operands[::-1]))


def transpose(g, x):
    rank = len(g.shape(x))
    return g.op("Transpose", x, perm=g.random.sample(range(rank), rank))


def reshape(g, x):
    """Regroups the sizes after the first, which is spelt as 0 or as -1."""
    rest = math.prod(g.shape(x)[1:])
    sizes = []
    for _ in range(g.random.randint(0, 2)):
        sizes.append(g.random.choice(divisors(rest)))
        rest //= sizes[-1]
    return g.op("Reshape", x, g.constant([g.random.choice([0, -1]), *sizes, rest], np.int64))


def flatten(g, x):
    rank = len(g.shape(x))
    return g.op("Flatten", x, axis=g.random.randint(-rank, rank))


def concat(g, x):
    shape = g.shape(x)
    axis = g.random.randrange(len(shape))
    parts = [x] * g.random.randint(1, 2)
    for _ in range(g.random.randint(1, 2)):
        parts.append(g.operand([*shape[:axis], g.random.choice(RAGGED[:7]), *shape[axis + 1 :]]))
    g.random.shuffle(parts)
    return g.op("Concat", *parts, axis=spell_axis(g, axis, len(shape)))
