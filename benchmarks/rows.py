"""The rows of the suite. Adding one is one entry in ROWS."""

import dataclasses
from pathlib import Path

import numpy as np
import onnx

from benchmarks import peers
from benchmarks.export import MODELS
from benchmarks.peers import Feed

SCHEDULED = Path(__file__).parents[1] / "examples/matmul_schedule"


def normal(**shapes: tuple[int, ...]) -> Feed:
    rng = np.random.default_rng(0)
    return {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}


@dataclasses.dataclass(frozen=True)
class Trained:
    """A model that benchmarks/export.py exports."""

    variant: str
    shape: tuple[int, ...]

    peer = peers.ONNX_RUNTIME
    flop = None

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        return MODELS / f"{self.variant}.onnx", normal(image=self.shape)


@dataclasses.dataclass(frozen=True)
class Product:
    """[m, k] by [k, n]. Only ONNX Runtime can, like tir, pack a constant operand ahead of time."""

    m: int
    k: int
    n: int
    constant: bool = False

    @property
    def peer(self) -> peers.Peer:
        return peers.ONNX_RUNTIME if self.constant else peers.OPENBLAS

    @property
    def flop(self) -> int:
        return 2 * self.m * self.k * self.n

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        feed = normal(a=(self.m, self.k), b=(self.k, self.n))
        constants = [onnx.numpy_helper.from_array(feed.pop("b"), "b")] if self.constant else []
        inputs = ", ".join(f"float{list(value.shape)} {name}" for name, value in feed.items())
        model = onnx.parser.parse_model(f"""
            <ir_version: 8, opset_import: ["": 18]>
            main({inputs}) => (float[{self.m}, {self.n}] c) {{ c = MatMul(a, b) }}""")
        model.graph.initializer.extend(constants)
        onnx.save(model, folder / "product.onnx")
        return folder / "product.onnx", feed


@dataclasses.dataclass(frozen=True)
class Scheduled(Product):
    """The hand-written product of examples/matmul_schedule, under its hand-written schedule."""

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        return SCHEDULED / "matmul.mlir", normal(a=(self.m, self.k), b=(self.k, self.n))

    def flags(self, target: str) -> list[str]:
        # A target that names its processor is taken to be the narrower kind.
        wide = target == "cpu" and "avx512f" in Path("/proc/cpuinfo").read_text()
        sizes = [f"--dim=m={self.m}", f"--dim=l={self.k}", f"--dim=n={self.n}"]
        return [
            f"--schedule={SCHEDULED}/schedule.mlir",
            f"--knob=columns={64 if wide else 16}",
            *sizes,
        ]


Row = Trained | Product

ROWS: dict[str, Row] = {
    "resnet18": Trained("resnet18_static", (1, 3, 224, 224)),
    "resnet18-dynamic": Trained("resnet18", (1, 3, 224, 224)),
    "resnet50": Trained("resnet50", (1, 3, 224, 224)),
    "densenet121": Trained("densenet121", (1, 3, 224, 224)),
    "squeezenet": Trained("squeezenet", (1, 3, 224, 224)),
    "mobilenet_v2": Trained("mobilenet_v2", (1, 3, 224, 224)),
    "vit": Trained("vit", (1, 3, 224, 224)),
    "matmul-1024x1024x1024": Product(1024, 1024, 1024),
    "matmul-1024x128x235": Product(1024, 128, 235),
    "matmul-128x768x3072": Product(128, 768, 3072),
    "matmul-1x4096x4096": Product(1, 4096, 4096),
    "matmul-1000x999x1001": Product(1000, 999, 1001),
    "scheduled-1024x1024x1024": Scheduled(1024, 1024, 1024),
    "constant-1024x1024x1024": Product(1024, 1024, 1024, constant=True),
    "constant-1024x128x235": Product(1024, 128, 235, constant=True),
    "constant-128x768x3072": Product(128, 768, 3072, constant=True),
    "constant-1x4096x4096": Product(1, 4096, 4096, constant=True),
    "constant-1000x999x1001": Product(1000, 999, 1001, constant=True),
}
