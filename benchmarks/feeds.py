"""Seeded inputs for the rows' models."""

import numpy as np

from benchmarks.sides import Feed


def normal(**shapes: tuple[int, ...]) -> Feed:
    rng = np.random.default_rng(0)
    return {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}


def images(batch: int = 1, height: int = 224, width: int = 224) -> Feed:
    return normal(image=(batch, 3, height, width))


def patches(batch: int, height: int, width: int) -> Feed:
    """Squares of one colour. In plain noise, rounding moves a trained detector's boxes."""
    side = 32
    small = images(batch, height, width)["image"][..., : -(-height // side), : -(-width // side)]
    return {"image": small.repeat(side, 2).repeat(side, 3)[..., :height, :width].copy()}


def picture(height: int, width: int) -> Feed:
    return normal(image=(3, height, width))


def sound(batch: int, samples: int) -> Feed:
    return normal(sound=(batch, samples))


def frames(batch: int, length: int) -> Feed:
    return normal(frames=(batch, length, 80))


def words(batch: int, length: int) -> Feed:
    ids = np.random.default_rng(0).integers(1000, 30000, (batch, length))
    return {"input_ids": ids, "attention_mask": np.ones_like(ids)}


def sentences(batch: int = 1) -> Feed:
    return words(batch, 128) | {"token_type_ids": np.zeros((batch, 128), np.int64)}


def cache(kind: str, layers: int, heads: int, batch: int, length: int) -> Feed:
    parts = [f"{kind}.{layer}.{part}" for layer in range(layers) for part in ("key", "value")]
    return normal(**dict.fromkeys(parts, (batch, heads, length, 64)))


def prompt(length: int, past: int) -> Feed:
    tokens = np.random.default_rng(0).integers(0, 50000, (1, length))
    return {"tokens": tokens} | cache("past", 6, 12, 1, past)


def decoder_step(layers: int, heads: int, batch: int, past: int, source: int) -> Feed:
    return {
        "tokens": np.random.default_rng(0).integers(0, 30000, (batch, 1)),
        **cache("past", layers, heads, batch, past),
        **cache("source", layers, heads, batch, source),
    }


def kokoro_phonemes(length: int) -> Feed:
    """Letters between two marks of silence, in a seeded voice."""
    return {
        "input_ids": np.pad(np.random.default_rng(0).integers(43, 69, length - 2), 1)[None],
        "style": normal(style=(1, 256))["style"] / 10,
        "speed": np.ones(1, np.float32),
    }


def piper_phonemes(length: int) -> Feed:
    """Its noise is scaled by 0, so that results can be compared."""
    return {
        "input": np.random.default_rng(0).integers(14, 39, (1, length)),
        "input_lengths": np.array([length]),
        "scales": np.array([0, 1, 0], np.float32),
    }


def bags(batch: int, items: int) -> Feed:
    rng = np.random.default_rng(0)
    return {
        "items": rng.integers(0, 100_000, items),
        "offsets": np.pad(np.sort(rng.integers(0, items, batch - 1)), (1, 0)),
        **normal(features=(batch, 16)),
    }
