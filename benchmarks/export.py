"""Downloads models and exports them to ONNX with PyTorch's own exporter.

Each is the file ~/.cache/tir/models/NAME.onnx. One that is already there is kept. PyTorch takes
seconds to import, so only the functions that export do.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.models import converted, images, sound, text
from benchmarks.models.files import download

MODELS = Path.home() / ".cache/tir/models"

Export = Callable[[Path], None]


def convert(source: str, converter: Callable[[Path, Path], None]) -> Export:
    return lambda path: converter(export(source), path)


resnet18 = partial(images.trained, "resnet18.a1_in1k")
minilm = partial(download, "Xenova/all-MiniLM-L6-v2")

ANY_SIZE: dict[str, Any] = {
    "dynamo": False,
    "dynamic_axes": {"image": images.ANY_IMAGE, "logits": {0: "batch"}},
}

# The models that ./dev test --models needs.
TESTED: dict[str, Export] = {
    "resnet18": partial(resnet18, dynamic_batch=True),
    "resnet18_static": resnet18,
    # The TorchScript exporter, which was PyTorch's default before 2.9.
    "resnet18_legacy": partial(resnet18, dynamic_batch=True, dynamo=False),
    # Without folding, the BatchNormalization nodes stay in the graph.
    "resnet18_legacy_unfolded": partial(
        resnet18, dynamic_batch=True, dynamo=False, do_constant_folding=False
    ),
    "resnet50": partial(images.trained, "resnet50.a1_in1k"),
    "densenet121": partial(images.seeded, "densenet121"),
    "squeezenet": partial(images.seeded, "squeezenet1_1"),
    "mobilenet_v2": partial(images.seeded, "mobilenet_v2"),
    "minilm": partial(minilm, "onnx/model.onnx"),
    "vit": images.vit,
    "distilgpt2": text.distilgpt2,
    "whisper_encoder": sound.whisper_encoder,
}

EXPORTS: dict[str, Export] = TESTED | {
    "minilm_int8": partial(minilm, "onnx/model_quantized.onnx"),
    "efficientnet_b0": partial(images.seeded, "efficientnet_b0"),
    "convnext_tiny": partial(images.seeded, "convnext_tiny"),
    "shufflenet_v2": partial(images.seeded, "shufflenet_v2_x1_0"),
    "swin_t": partial(images.seeded, "swin_t"),
    "kokoro": partial(download, "onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
    "piper": partial(
        download, "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    ),
    "wav2vec2": partial(sound.wav2vec2, dynamo=True),
    "wav2vec2_legacy": partial(sound.wav2vec2, dynamo=False),
    "hifigan": sound.hifigan,
    "lstm": partial(sound.recurrent, "LSTM"),
    "gru": partial(sound.recurrent, "GRU"),
    "keyword_spotter": sound.keyword_spotter,
    "distilbert": text.distilbert,
    "whisper_decoder": partial(text.decoder, "openai/whisper-tiny"),
    "t5_decoder": partial(text.decoder, "google-t5/t5-small"),
    "recommender": text.recommender,
    "resnet18_any_size": partial(resnet18, **ANY_SIZE),
    "resnext50_any_size": partial(images.seeded, "resnext50_32x4d", **ANY_SIZE),
    "mobilenet_v2_any_size": partial(images.seeded, "mobilenet_v2", **ANY_SIZE),
    "detr": images.detr,
    "dinov2": images.dinov2,
    "deeplab": images.deeplab,
    "ssdlite": partial(images.detector, "ssdlite320_mobilenet_v3_large"),
    # Seeded weights are sure of nothing, so no box would pass the usual threshold.
    "faster_rcnn": partial(
        images.detector, "fasterrcnn_mobilenet_v3_large_320_fpn", box_score_thresh=0.01
    ),
    "unet": images.unet,
    "resnet18_qdq": convert("resnet18_any_size", partial(converted.quantize_classifier, "QDQ")),
    "resnet18_qoperator": convert(
        "resnet18_any_size", partial(converted.quantize_classifier, "QOperator")
    ),
    "resnet18_f16": convert("resnet18_any_size", converted.halve),
    "resnet18_optimized": convert("resnet18_any_size", converted.optimize),
    "distilbert_int8": convert("distilbert", converted.quantize_weights),
    "distilbert_f16": convert("distilbert", converted.halve),
    "distilbert_optimized": convert("distilbert", converted.optimize),
    "distilbert_fused": convert("distilbert", converted.fuse_transformer),
}


def export(name: str) -> Path:
    model = MODELS / f"{name}.onnx"
    if model.exists():
        return model
    print(f"Exporting {model}", flush=True)
    MODELS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=MODELS) as scratch:
        path = Path(scratch, model.name)
        EXPORTS[name](path)
        # The graph moves after the side file of its weights, so its presence means a whole export.
        for file in sorted(Path(scratch).iterdir(), key=lambda file: file == path):
            file.replace(MODELS / file.name)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(EXPORTS)} (default: those of tests)"
    )
    names = parser.parse_args().names or list(TESTED)
    for name in names:
        if name not in EXPORTS:
            parser.error(f"unknown model '{name}'; choose from {', '.join(EXPORTS)}")
    for name in names:
        export(name)


if __name__ == "__main__":
    main()
