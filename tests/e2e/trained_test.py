"""Real models agree with ONNX Runtime, as PyTorch's exporters write them."""

from pathlib import Path

import numpy as np
import pytest

from tests.e2e.harness import Compiled, assert_close, check_file, peer

# "The best way to predict the future is", in GPT-2's vocabulary.
PROMPT = [464, 1266, 835, 284, 4331, 262, 2003, 318]


def exported(name):
    model = Path.home() / f".cache/tir/models/{name}.onnx"
    assert model.exists(), "run ./dev test --models, which exports the models"
    return model


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "batches"),
    [
        ("resnet18", [1, 3, 8]),
        ("resnet18_static", [1]),
        ("resnet18_legacy", [1, 3]),
        ("resnet18_legacy_unfolded", [1, 3]),
        ("resnet50", [1]),
        ("densenet121", [1]),
        ("squeezenet", [1]),
        ("mobilenet_v2", [1]),
        ("vit", [1]),
    ],
)
def test_classifier(name, batches, rng, tmp_path):
    feeds = [{"image": rng.standard_normal((n, 3, 224, 224), np.float32)} for n in batches]
    check_file(exported(name), tmp_path, [], feeds)


def test_whisper_encoder(rng, tmp_path):
    features = rng.uniform(-1, 1, (1, 80, 3000)).astype(np.float32)
    check_file(exported("whisper_encoder"), tmp_path, [], [{"features": features}])


def sentences(rng, batch, length):
    return {
        "input_ids": rng.integers(0, 30522, (batch, length)),
        "attention_mask": 1 * (np.arange(length) < rng.integers(1, length + 1, (batch, 1))),
        "token_type_ids": rng.integers(0, 2, (batch, length)),
    }


@pytest.mark.parametrize("target", ["opencl", "opencl -device=mali"])
def test_resnet18_on_opencl(target, rng, tmp_path):
    feeds = [{"image": rng.standard_normal((n, 3, 224, 224), np.float32)} for n in (1, 3)]
    check_file(exported("resnet18"), tmp_path, [f"--target={target}"], feeds)


@pytest.mark.parametrize("target", ["opencl", "opencl -device=mali"])
def test_minilm_on_opencl(target, rng, tmp_path):
    feeds = [sentences(rng, *size) for size in [(1, 1), (1, 128), (3, 17)]]
    check_file(exported("minilm"), tmp_path, [f"--target={target}"], feeds)


def test_minilm_at_any_batch_and_length(rng, tmp_path):
    sizes = [
        (1, 1),
        (1, 128),
        (1, 512),
        (2, 2),
        (3, 17),
        (4, 64),
        (5, 1),
        (6, 33),
        (7, 257),
        (8, 512),
    ]
    check_file(exported("minilm"), tmp_path, [], [sentences(rng, *size) for size in sizes])


def generate(step, count):
    """Greedy tokens after the prompt, and the logits that chose each."""
    parts = [f"past.{layer}.{part}" for layer in range(6) for part in ("key", "value")]
    tokens, cache = PROMPT, [np.zeros((1, 12, 0, 64), np.float32)] * len(parts)
    for _ in range(count):
        logits, *cache = step(
            {"tokens": np.array([tokens]), **dict(zip(parts, cache, strict=True))}
        )
        tokens = [logits[0, -1].argmax()]
        yield tokens[0], logits


def test_distilgpt2_generates_with_a_cache(tmp_path):
    model = exported("distilgpt2")
    compiled = Compiled(model, tmp_path)
    ours = generate(lambda feed: compiled.run(feed, results=len(feed), threads=2), 30)
    for actual, expected in zip(ours, generate(peer(model), 30), strict=True):
        assert actual[0] == expected[0]
        assert_close(actual[1], expected[1])
