"""Models that take or give sound, or other series."""

from pathlib import Path
from typing import Any

from benchmarks.models.files import trace, wrap


def wav2vec2(path: Path, dynamo: bool) -> None:
    import torch
    from transformers import AutoModelForCTC

    model = AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    sizes = {0: "batch", 1: "samples"}
    torch.onnx.export(
        wrap(model, lambda sound: model(sound).logits),
        (torch.zeros(2, 16000),),
        path,
        input_names=["sound"],
        output_names=["logits"],
        dynamo=dynamo,
        dynamic_shapes=(sizes,) if dynamo else None,
        dynamic_axes=None if dynamo else {"sound": sizes},
    )


def whisper_encoder(path: Path) -> None:
    import torch
    from transformers import AutoModel

    encoder = AutoModel.from_pretrained("openai/whisper-tiny").encoder
    torch.onnx.export(
        wrap(encoder, lambda features: encoder(features).last_hidden_state),
        (torch.zeros(1, 80, 3000),),
        path,
        input_names=["features"],
        output_names=["states"],
    )


def hifigan(path: Path) -> None:
    """The vocoder at the width of its paper's V2."""
    import torch
    from transformers import SpeechT5HifiGan, SpeechT5HifiGanConfig

    torch.manual_seed(0)
    config = SpeechT5HifiGanConfig(
        upsample_initial_channel=128,
        upsample_rates=[8, 8, 2, 2],
        upsample_kernel_sizes=[16, 16, 4, 4],
        normalize_before=False,
    )
    model = SpeechT5HifiGan(config)
    # Its own initial weights are so small that the input would not reach the output.
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv1d | torch.nn.ConvTranspose1d):
            layer.reset_parameters()
    inputs = {"frames": (torch.zeros(2, 32, 80), {0: "batch", 1: "length"})}
    trace(model, path, inputs, ["sound"])


def recurrent(kind: str, path: Path) -> None:
    """Two bidirectional layers, and a classifier of each frame."""
    import torch

    torch.manual_seed(0)
    layers = getattr(torch.nn, kind)(80, 256, 2, batch_first=True, bidirectional=True)
    head = torch.nn.Linear(512, 32)
    model = wrap(torch.nn.ModuleList([layers, head]), lambda frames: head(layers(frames)[0]))
    trace(model, path, {"frames": (torch.zeros(1, 32, 80), {0: "batch", 1: "length"})}, ["logits"])


def keyword_spotter(path: Path) -> None:
    """Separable convolutions over a spectrogram that the model computes."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    window, filters = torch.hann_window(400), torch.rand(40, 201)
    layers = nn.Sequential(nn.Conv1d(40, 128, 5, stride=2), nn.ReLU())
    for _ in range(4):
        layers.extend([nn.Conv1d(128, 128, 9, padding=4, groups=128), nn.Conv1d(128, 128, 1)])
        layers.append(nn.ReLU())
    layers.extend([nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(128, 12)])

    def spot(sound: Any) -> Any:
        spectrum = torch.stft(sound, 400, 160, window=window, return_complex=False)
        return layers(torch.log(filters @ spectrum.square().sum(-1) + 1e-6))

    inputs = {"sound": (torch.zeros(2, 16000), {0: "batch", 1: "samples"})}
    trace(wrap(layers, spot), path, inputs, ["logits"])
