"""The rows of the suite, by group. Adding one is one entry in GROUPS."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import onnx

from benchmarks import cuts, feeds
from benchmarks.export import MODELS
from benchmarks.feeds import images, normal, prompt, sentences
from benchmarks.sides import Feed

SCHEDULED = Path(__file__).parents[1] / "examples/matmul_schedule"

# The names of the peers. The last two are tir itself.
ONNX_RUNTIME, OPENBLAS, TVM, IREE, COPY = "ONNX Runtime", "OpenBLAS", "TVM", "IREE", "Copy"
FIXED, ONE_BY_ONE = "Fixed sizes", "One by one"


@dataclasses.dataclass(frozen=True)
class Trained:
    """A model that benchmarks/export.py exports."""

    variant: str
    make_feed: Callable[[], Feed] = images
    peers: tuple[str, ...] = (ONNX_RUNTIME, TVM, IREE)
    # Of the largest output.
    tolerance: float = 1e-4

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        return MODELS / f"{self.variant}.onnx", self.make_feed()


@dataclasses.dataclass(frozen=True)
class Shipped:
    """Likewise, but one artifact is timed at several sizes, each beside one compiled for it."""

    variant: str
    make_feed: Callable[..., Feed]
    # The arguments of `make_feed`.
    sizes: Sequence[tuple[int, ...]]
    tolerance: float = 1e-4
    # The tensors whose rounding errors the model magnifies; see benchmarks/cuts.py.
    cuts: Sequence[str] = ()
    # It has an operator that tir lacks, so a refusal is reported but is no error.
    may_be_refused: bool = False
    peers = (ONNX_RUNTIME, FIXED)

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        model = MODELS / f"{self.variant}.onnx"
        if self.cuts:
            model = cuts.expose(model, self.cuts, folder / model.name)
        return model, self.make_feed(*self.sizes[0])


@dataclasses.dataclass(frozen=True)
class Node:
    """One operator, whose inputs have these shapes."""

    text: str
    inputs: dict[str, tuple[int, ...]]
    constants: dict[str, tuple[int, ...]]
    peers: tuple[str, ...]
    tolerance = 1e-4

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        inputs = ", ".join(f"float{list(shape)} {name}" for name, shape in self.inputs.items())
        model = onnx.parser.parse_model(
            f'<ir_version: 8, opset_import: ["": 17]> main({inputs}) => (y) {{ y = {self.text} }}'
        )
        feed = normal(**self.inputs, **self.constants)
        for name in self.constants:
            model.graph.initializer.append(onnx.numpy_helper.from_array(feed.pop(name), name))
        onnx.save(model, folder / "node.onnx")
        return folder / "node.onnx", feed


class Scheduled(Node):
    """The hand-written product of examples/matmul_schedule, under its hand-written schedule."""

    def prepare(self, folder: Path) -> tuple[Path, Feed]:
        return SCHEDULED / "matmul.mlir", normal(**self.inputs)

    def get_flags(self, target: str) -> list[str]:
        # A target that names its processor is taken to be the narrower kind.
        wide = target == "cpu" and "avx512f" in Path("/proc/cpuinfo").read_text()
        sizes = zip("mln", [*self.inputs["a"], self.inputs["b"][1]], strict=True)
        return [
            f"--schedule={SCHEDULED}/schedule.mlir",
            f"--knob=columns={64 if wide else 16}",
            *(f"--dim={name}={size}" for name, size in sizes),
        ]


Row = Trained | Shipped | Node

PRODUCTS = [
    (1024, 1024, 1024),
    (1024, 128, 235),
    (128, 768, 3072),
    (1, 4096, 4096),
    (1000, 999, 1001),
]
LARGE = (16384, 4096)
IMAGES = [(1, 224, 224), (1, 200, 320)]
SCENES = [(1, 320, 320), (1, 400, 600)]
PICTURES = [(320, 320), (480, 640)]
SOUNDS = [(1, 16000), (1, 48000)]
SERIES = [(1, 64), (1, 301)]
TEXTS = [(1, 128), (4, 37)]
# A value that rounds to the next byte or `f16` moves all later layers, in any two implementations.
BYTES, HALVES = 0.1, 0.01
# Kokoro takes the sine of thousands of radians, and then the angle of each bin of a spectrum.
KOKORO_CUTS = [
    "/decoder/decoder/generator/m_source/l_sin_gen/Resize_1_output_0",
    "/decoder/decoder/generator/STFT_output_0",
]
# Its heads magnify the rounding of its backbone.
RCNN_CUTS = [
    f"/model/backbone/fpn/layer_blocks.{i}/layer_blocks.{i}.0/Conv_output_0" for i in (0, 1)
]
# Rounding decides the order of nearly equal scores, and so which boxes are kept.
SSD_CUTS = ["/model/head/regression_head/Concat_12_output_0", "/model/Softmax_output_0"]
SHIPPED = "Models as people ship them"
further = partial(Trained, peers=(ONNX_RUNTIME,))
refused = partial(Shipped, may_be_refused=True)
bound = partial(Node, peers=(COPY,))

GROUPS: dict[str, dict[str, Row]] = {
    "Models": {
        "resnet18": Trained("resnet18_static"),
        "resnet50": Trained("resnet50"),
        "densenet121": Trained("densenet121"),
        "squeezenet": Trained("squeezenet"),
        "mobilenet_v2": Trained("mobilenet_v2"),
        "minilm": Trained("minilm", sentences),
        "vit": Trained("vit"),
        "distilgpt2-prompt": Trained("distilgpt2", partial(prompt, 128, 0)),
        "distilgpt2-step": Trained("distilgpt2", partial(prompt, 1, 128)),
    },
    "Further models": {
        "whisper_encoder": further("whisper_encoder", partial(normal, features=(1, 80, 3000))),
        "efficientnet_b0": further("efficientnet_b0"),
        "convnext_tiny": further("convnext_tiny"),
        "shufflenet_v2": further("shufflenet_v2"),
        "swin_t": further("swin_t"),
    },
    "Quantised models": {
        "minilm-int8": further("minilm_int8", sentences, tolerance=BYTES),
    },
    "Dynamic sizes": {
        "resnet18-dynamic": Trained("resnet18", peers=(FIXED,)),
        "minilm-dynamic": Trained("minilm", sentences, (FIXED,)),
        "distilgpt2-prompt-dynamic": Trained("distilgpt2", partial(prompt, 128, 0), (FIXED,)),
        "distilgpt2-step-dynamic": Trained("distilgpt2", partial(prompt, 1, 128), (FIXED,)),
    },
    SHIPPED: {
        "kokoro": Shipped("kokoro", feeds.kokoro_phonemes, [(16,), (45,)], cuts=KOKORO_CUTS),
        "piper": refused("piper", feeds.piper_phonemes, [(32,), (101,)]),
        "wav2vec2": Shipped("wav2vec2", feeds.sound, SOUNDS),
        "wav2vec2-legacy": Shipped("wav2vec2_legacy", feeds.sound, SOUNDS),
        "hifigan": Shipped("hifigan", feeds.frames, SERIES),
        "lstm": Shipped("lstm", feeds.frames, SERIES),
        "gru": Shipped("gru", feeds.frames, SERIES),
        "keyword_spotter": Shipped("keyword_spotter", feeds.sound, [(1, 16000), (4, 48000)]),
        "distilbert": Shipped("distilbert", feeds.words, TEXTS),
        "whisper_decoder": Shipped(
            "whisper_decoder", partial(feeds.decoder_step, 4, 6), [(1, 20, 1500), (4, 101, 1500)]
        ),
        "t5_decoder": Shipped(
            "t5_decoder", partial(feeds.decoder_step, 6, 8), [(1, 20, 50), (4, 101, 256)]
        ),
        "recommender": Shipped("recommender", feeds.bags, [(16, 300), (250, 5000)]),
        "resnet18-any-size": Shipped("resnet18_any_size", images, IMAGES),
        "resnext50-any-size": Shipped("resnext50_any_size", images, IMAGES),
        "mobilenet_v2-any-size": Shipped("mobilenet_v2_any_size", images, IMAGES),
        "detr": Shipped("detr", feeds.patches, SCENES),
        "dinov2": Shipped("dinov2", images, [(1, 224, 224), (1, 280, 420)]),
        "deeplab": Shipped("deeplab", images, SCENES),
        "ssdlite": Shipped("ssdlite", feeds.picture, PICTURES, cuts=SSD_CUTS),
        "faster_rcnn": Shipped("faster_rcnn", feeds.picture, PICTURES, cuts=RCNN_CUTS),
        "unet": Shipped("unet", images, [(1, 128, 128), (1, 200, 320)]),
        "resnet18-qdq": Shipped("resnet18_qdq", images, IMAGES, BYTES),
        "resnet18-f16": Shipped("resnet18_f16", images, IMAGES, HALVES),
        "distilbert-int8": Shipped("distilbert_int8", feeds.words, TEXTS, BYTES),
        "distilbert-f16": Shipped("distilbert_f16", feeds.words, TEXTS, HALVES),
        "resnet18-optimized": refused("resnet18_optimized", images, IMAGES),
        "resnet18-qoperator": refused("resnet18_qoperator", images, IMAGES, BYTES),
        "distilbert-optimized": refused("distilbert_optimized", feeds.words, TEXTS),
        "distilbert-fused": refused("distilbert_fused", feeds.words, TEXTS),
    },
    "Batches of 10": {
        "resnet18-batch": Trained("resnet18", partial(images, 10), (ONE_BY_ONE,)),
        "minilm-batch": Trained("minilm", partial(sentences, 10), (ONE_BY_ONE,)),
    },
    "Products of two inputs": {
        f"matmul-{m}x{k}x{n}": Node(
            "MatMul(a, b)", {"a": (m, k), "b": (k, n)}, {}, (OPENBLAS, ONNX_RUNTIME)
        )
        for m, k, n in PRODUCTS
    },
    "Products with a constant": {
        f"constant-{m}x{k}x{n}": Node("MatMul(a, b)", {"a": (m, k)}, {"b": (k, n)}, (ONNX_RUNTIME,))
        for m, k, n in PRODUCTS
    },
    "A schedule by hand": {
        "scheduled-1024x1024x1024": Scheduled(
            "", dict.fromkeys("ab", (1024, 1024)), {}, (OPENBLAS,)
        ),
    },
    "Bound by memory": {
        "add": bound("Add(a, b)", {"a": LARGE, "b": LARGE}, {}),
        "softmax": bound("Softmax(a)", {"a": LARGE}, {}),
        "layer_norm": bound(
            "LayerNormalization(a, scale, bias)", {"a": LARGE}, {"scale": (4096,), "bias": (4096,)}
        ),
        "transpose": bound("Transpose(a)", {"a": LARGE}, {}),
    },
}
ROWS = {name: row for group in GROUPS.values() for name, row in group.items()}
