"""Downloads the trained ResNet-18 of timm and exports it to ONNX with PyTorch.

Each variant is the file ~/.cache/tir/models/VARIANT.onnx. One that is already there is kept.
"""

import argparse
import dataclasses
import tempfile
from pathlib import Path

MODELS = Path.home() / ".cache/tir/models"
CHECKPOINT = "hf-hub:timm/resnet18.a1_in1k"


@dataclasses.dataclass(frozen=True)
class Variant:
    dynamic_batch: bool = True
    # The TorchScript exporter, which was PyTorch's default before 2.9.
    legacy: bool = False
    # Without folding, the BatchNormalization nodes stay in the graph.
    fold: bool = True


VARIANTS = {
    "resnet18": Variant(),
    "resnet18_static": Variant(dynamic_batch=False),
    "resnet18_legacy": Variant(legacy=True),
    "resnet18_legacy_unfolded": Variant(legacy=True, fold=False),
}


def export(name: str) -> None:
    # These take seconds to import, which a run with nothing to export should not pay.
    import timm
    import torch

    variant = VARIANTS[name]
    options: dict[str, object] = {}
    if variant.legacy:
        options = {"dynamo": False, "do_constant_folding": variant.fold}
        if variant.dynamic_batch:
            options["dynamic_axes"] = {"image": {0: "batch"}, "logits": {0: "batch"}}
    elif variant.dynamic_batch:
        options["dynamic_shapes"] = ({0: torch.export.Dim("batch")},)

    # PyTorch takes a size of 1 in the example to be fixed.
    example = torch.zeros(2 if variant.dynamic_batch else 1, 3, 224, 224)
    model = timm.create_model(CHECKPOINT, pretrained=True).eval()

    MODELS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=MODELS) as scratch:
        path = Path(scratch, f"{name}.onnx")
        torch.onnx.export(
            model, (example,), path, input_names=["image"], output_names=["logits"], **options
        )
        # The graph moves after the side file of its weights, so its presence means a whole export.
        for file in sorted(Path(scratch).iterdir(), key=lambda file: file == path):
            file.replace(MODELS / file.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "variants", nargs="*", metavar="VARIANT", help=f"{', '.join(VARIANTS)} (default: all)"
    )
    names = parser.parse_args().variants or list(VARIANTS)
    for name in names:
        if name not in VARIANTS:
            parser.error(f"unknown variant '{name}'; choose from {', '.join(VARIANTS)}")
    for name in names:
        if not (MODELS / f"{name}.onnx").exists():
            print(f"Exporting {CHECKPOINT} to {MODELS / name}.onnx", flush=True)
            export(name)


if __name__ == "__main__":
    main()
