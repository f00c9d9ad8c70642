"""Models that take images."""

from pathlib import Path
from typing import Any

from benchmarks.models.files import trace, wrap

ANY_IMAGE = {0: "batch", 2: "height", 3: "width"}


def classifier(model: Any, path: Path, dynamic_batch: bool = False, **options: Any) -> None:
    import torch

    if dynamic_batch and options.get("dynamo", True):
        options["dynamic_shapes"] = ({0: torch.export.Dim("batch")},)
    elif dynamic_batch:
        options["dynamic_axes"] = {"image": {0: "batch"}, "logits": {0: "batch"}}
    # PyTorch takes a size of 1 in the example to be fixed.
    example = torch.zeros(2 if dynamic_batch else 1, 3, 224, 224)
    torch.onnx.export(
        model.eval(), (example,), path, input_names=["image"], output_names=["logits"], **options
    )


def trained(name: str, path: Path, **options: Any) -> None:
    import timm

    classifier(timm.create_model(f"hf-hub:timm/{name}", pretrained=True), path, **options)


def make_seeded(name: str, **options: Any) -> Any:
    """A model of torchvision, with seeded weights."""
    import torch
    import torchvision

    torch.manual_seed(0)
    model = torchvision.models.get_model(name, **options).eval()
    # With the statistics that a new batch norm has, the signal fades to nothing in a deep network.
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.train().momentum = None
    with torch.no_grad():
        model(torch.randn(2, 3, 224, 224))
    return model.eval()


def seeded(name: str, path: Path, **options: Any) -> None:
    classifier(make_seeded(name), path, **options)


def vit(path: Path) -> None:
    from transformers import AutoModelForImageClassification

    model = AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    classifier(wrap(model, lambda image: model(image).logits), path)


def trace_any_image(model: Any, path: Path, outputs: list[str]) -> None:
    import torch

    trace(model, path, {"image": (torch.randn(2, 3, 224, 224), ANY_IMAGE)}, outputs)


def detr(path: Path) -> None:
    from transformers import AutoModelForObjectDetection

    model = AutoModelForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    trace_any_image(wrap(model, lambda image: model(image)[:2]), path, ["logits", "boxes"])


def dinov2(path: Path) -> None:
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small")
    trace_any_image(wrap(model, lambda image: model(image).last_hidden_state), path, ["states"])


def deeplab(path: Path) -> None:
    model = make_seeded("deeplabv3_mobilenet_v3_large", weights_backbone=None)
    trace_any_image(wrap(model, lambda image: model(image)["out"]), path, ["classes"])


def detector(name: str, path: Path, **options: Any) -> None:
    """With its resizing and its suppression of overlapping boxes, for one image."""
    import torch

    model = make_seeded(name, weights_backbone=None, **options)
    outputs = ["boxes", "scores", "labels"]

    def detect(image: Any) -> list[Any]:
        found = model([image])[0]
        return [found[output] for output in outputs]

    inputs = {"image": (torch.randn(3, 320, 320), {1: "height", 2: "width"})}
    trace(wrap(model, detect), path, inputs, outputs)


def unet(path: Path) -> None:
    """With the group norms and SiLU of a diffusion model."""
    import torch
    from torch import nn

    def block(inputs: int, outputs: int) -> Any:
        return nn.Sequential(
            *(nn.Conv2d(inputs, outputs, 3, padding=1), nn.GroupNorm(8, outputs), nn.SiLU()),
            *(nn.Conv2d(outputs, outputs, 3, padding=1), nn.GroupNorm(8, outputs), nn.SiLU()),
        )

    torch.manual_seed(0)
    down = nn.ModuleList([block(3, 32), block(32, 64), block(64, 128), block(128, 256)])
    up = nn.ModuleList([block(384, 128), block(192, 64), block(96, 32)])
    head = nn.Conv2d(32, 3, 1)

    def denoise(image: Any) -> Any:
        levels = [down[0](image)]
        for layer in down[1:]:
            levels.append(layer(nn.functional.max_pool2d(levels[-1], 2)))
        x = levels.pop()
        for layer in up:
            x = layer(torch.cat([nn.functional.interpolate(x, scale_factor=2), levels.pop()], 1))
        return head(x)

    trace_any_image(wrap(nn.ModuleList([down, up, head]), denoise), path, ["noise"])
