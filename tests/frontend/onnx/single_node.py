"""Seeded models of one node, with inputs of any type, checked against ONNX Runtime."""

import numpy as np
import onnx
from onnx import helper
from onnx.reference import ReferenceEvaluator

from tests.e2e.graph import Graph, is_fixed
from tests.e2e.harness import Compiled, assert_close, peer


class SingleNode(Graph):
    def __init__(self, seed, folder):
        super().__init__(seed)
        self.folder = folder
        self.makers = {}

    def pick(self, *choices):
        return self.random.choice(choices)

    def picks(self, count, *choices):
        return self.random.choices(choices, k=count)

    def side(self, least=1, most=9):
        """A small size, which is a new symbol one time in three."""
        name = f"s{len(self.symbols)}"
        return self.size(name, range(max(least, 1), most + 1), least=least, large=most + 12)

    def sides(self, count, least=1, most=9):
        return [self.side(least, most) for _ in range(count)]

    def axis(self, rank):
        return self.random.randrange(-rank, rank)

    def maybe(self, value):
        """The name of an input, or by chance that of an omitted one."""
        return value if self.chance(0.5) else ""

    def input(self, shape, make=None):
        """`make` turns a shape into an array. Normal floats are the default."""
        name = super().input(shape)
        self.makers[name] = make or self.numbers
        return name

    def filled(self, shape, make):
        """A constant or an input, by chance."""
        if is_fixed(shape) and self.chance(0.5):
            value = make(shape)
            return self.constant(value, value.dtype)
        return self.input(shape, make)

    def given(self, value, dtype):
        """These very values, as a constant or as an input."""
        value = np.asarray(value, dtype)
        return self.filled(value.shape, lambda _: value)

    def uniform(self, low, high, dtype=np.float32):
        """Makes arrays of numbers from `low` up to, but without, `high`."""
        draw = self.rng.integers if np.dtype(dtype).kind in "iub" else self.rng.uniform
        return lambda shape: np.asarray(draw(low, high, shape), dtype)

    def any_of(self, dtype):
        return self.uniform(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, dtype)

    def feed(self, **sizes):
        return {
            name: self.makers[name]([sizes.get(size, size) for size in shape])
            for name, shape in self.inputs.items()
        }

    def check(self, kind, operands, outputs=1, by_reference=False, **attributes):
        """`by_reference` asks the onnx package, for what ONNX Runtime lacks or gets wrong."""
        names = [f"y{i}" for i in range(outputs)]
        feeds = list(self.feeds())
        inputs = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(feeds[0][name].dtype), shape
            )
            for name, shape in self.inputs.items()
            if name in operands
        ]
        graph = helper.make_graph(
            [helper.make_node(kind, operands, names, **attributes)],
            "main",
            inputs,
            [helper.make_empty_tensor_value_info(name) for name in names],
            [constant for constant in self.constants if constant.name in operands],
        )
        model = helper.make_model_gen_version(
            graph, opset_imports=[helper.make_opsetid("", self.opset)]
        )
        print(onnx.printer.to_text(model))  # Shown if the test fails.
        path = self.folder / "model.onnx"
        onnx.save(model, path)
        reference = ReferenceEvaluator(model) if by_reference else None
        oracle = (lambda feed: reference.run(None, feed)) if reference else peer(path)
        compiled = Compiled(path, self.folder)
        for feed in feeds:
            feed = {info.name: feed[info.name] for info in inputs}
            shapes = [value.shape for value in feed.values()]
            results = zip(compiled.run(feed, outputs), oracle(feed), strict=True)
            for i, (actual, expected) in enumerate(results):
                context = f"result {i} of {shapes}"
                if actual.dtype.kind == "f":
                    assert_close(actual, expected, context)
                else:
                    np.testing.assert_array_equal(actual, expected, context, strict=True)
