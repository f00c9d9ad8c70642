"""Writes a model's file, from a PyTorch module or from the Hugging Face hub."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

# An example of each input, and the names of its dynamic axes.
Inputs = dict[str, tuple[Any, dict[int, str]]]


def wrap(model: Any, forward: Callable[..., Any]) -> Any:
    """A module with the weights of `model`, which takes and gives plain tensors."""
    import torch

    module = torch.nn.Module()
    module.model, module.forward = model, forward
    return module.eval()


def trace(model: Any, path: Path, inputs: Inputs, outputs: list[str]) -> None:
    """With the TorchScript exporter, which wrote most files that people ship."""
    import torch

    torch.onnx.export(
        model.eval(),
        tuple(example for example, _ in inputs.values()),
        path,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
        dynamo=False,
    )


def download(repository: str, file: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copy(hf_hub_download(repository, file), path)
