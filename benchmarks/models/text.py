"""Models that take tokens, or other indices."""

from pathlib import Path
from typing import Any

from benchmarks.models.files import Inputs, trace, wrap


def distilgpt2(path: Path) -> None:
    """One graph for the prompt and for each later token. The cache is empty for the prompt."""
    import torch
    from transformers import AutoModelForCausalLM, DynamicCache

    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    config = model.config
    parts = [f"{layer}.{part}" for layer in range(config.n_layer) for part in ("key", "value")]

    def step(tokens: Any, past: list[Any]) -> list[Any]:
        cache = DynamicCache()
        for layer in range(config.n_layer):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = model(tokens, past_key_values=cache, use_cache=True).logits
        return [logits] + [part for layer in cache.layers for part in (layer.keys, layer.values)]

    past = [torch.zeros(1, config.n_head, 5, config.n_embd // config.n_head) for _ in parts]
    torch.onnx.export(
        wrap(model, step),
        (torch.zeros(1, 3, dtype=torch.int64), past),
        path,
        input_names=["tokens"] + [f"past.{part}" for part in parts],
        output_names=["logits"] + [f"present.{part}" for part in parts],
        dynamic_shapes=({1: "length"}, [{2: "past"} for _ in parts]),
    )


def distilbert(path: Path) -> None:
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained("distilbert/distilbert-base-uncased")
    # A mask that hides nothing would be left out of the trace.
    ids = torch.tensor([[1, 1, 1], [1, 1, 0]])
    inputs = dict.fromkeys(["input_ids", "attention_mask"], (ids, {0: "batch", 1: "length"}))
    trace(wrap(model, lambda *given: model(*given).last_hidden_state), path, inputs, ["states"])


def decoder(repository: str, path: Path) -> None:
    """One step, with caches of the earlier tokens and of the encoder's states."""
    import torch
    from transformers import AutoModel, DynamicCache, EncoderDecoderCache

    model = AutoModel.from_pretrained(repository)
    layers, heads = model.config.num_hidden_layers, model.config.num_attention_heads
    width = model.config.d_model
    parts = [f"{layer}.{part}" for layer in range(layers) for part in ("key", "value")]

    def step(tokens: Any, *cached: Any) -> list[Any]:
        past, source = DynamicCache(), DynamicCache()
        for number, pair in enumerate(zip(cached[::2], cached[1::2], strict=True)):
            (past if number < layers else source).update(*pair, number % layers)
        # With their keys and values at hand, only the shape of the encoder's states is read.
        states = torch.zeros(tokens.shape[0], cached[-1].shape[2], width)
        cache = EncoderDecoderCache(past, source)
        last = model.decoder(tokens, encoder_hidden_states=states, past_key_values=cache)[0]
        logits = last @ model.decoder.embed_tokens.weight.T
        return [logits] + [part for layer in past.layers for part in (layer.keys, layer.values)]

    inputs: Inputs = {"tokens": (torch.zeros(2, 1, dtype=torch.int64), {0: "batch"})}
    for kind, length in ("past", 5), ("source", 7):
        for part in parts:
            example = torch.zeros(2, heads, length, width // heads)
            inputs[f"{kind}.{part}"] = example, {0: "batch", 2: kind}
    trace(wrap(model, step), path, inputs, ["logits"] + [f"present.{part}" for part in parts])


def recommender(path: Path) -> None:
    """Scores each user from a bag of items and from dense features."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    bags = nn.EmbeddingBag(100_000, 64, mode="sum")
    layers = nn.Sequential(
        nn.Linear(80, 512), nn.ReLU(), nn.Linear(512, 256), nn.ReLU(), nn.Linear(256, 1)
    )

    def score(items: Any, offsets: Any, features: Any) -> Any:
        return layers(torch.cat([bags(items, offsets), features], 1)).sigmoid()

    inputs = {
        "items": (torch.arange(7), {0: "items"}),
        "offsets": (torch.tensor([0, 2, 5]), {0: "batch"}),
        "features": (torch.zeros(3, 16), {0: "batch"}),
    }
    trace(wrap(nn.ModuleList([bags, layers]), score), path, inputs, ["scores"])
