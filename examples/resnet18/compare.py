"""Runs a compiled ResNet-18 at several batch sizes, and compares its logits with ONNX Runtime's."""

import argparse
import shlex
import subprocess
import sys

import numpy as np
import onnxruntime

TOLERANCE = 1e-4  # Of the largest logit.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the ONNX file")
    parser.add_argument("artifact", help="what tir-compile made of it")
    arguments = parser.parse_args()

    session = onnxruntime.InferenceSession(arguments.model, providers=["CPUExecutionProvider"])
    rng = np.random.default_rng(0)
    for batch in (1, 3, 8):
        image = rng.standard_normal((batch, 3, 224, 224), np.float32)
        np.save("image.npy", image)
        command = ["tir-run", arguments.artifact, "--input=image.npy", "--output=logits.npy"]
        print(f"\n$ {shlex.join(command)}", flush=True)
        subprocess.run(command, check=True)

        logits, (expected,) = np.load("logits.npy"), session.run(None, {"image": image})
        error = np.abs(logits - expected).max() / np.abs(expected).max()
        print(f"Batch {batch}: within {error:.1e} of ONNX Runtime, relative to the largest logit")
        if logits.shape != expected.shape or not error <= TOLERANCE:
            sys.exit(f"error: the logits should have shape {expected.shape}, within {TOLERANCE}")


if __name__ == "__main__":
    main()
