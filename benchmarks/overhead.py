"""What deploying costs beside the kernels: a call, a load, and the runtime's bytes."""

import os
import shlex
import shutil
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from benchmarks.export import MODELS
from benchmarks.tables import print_cells, print_header
from benchmarks.tool import tool

MODEL = "resnet50"
ADDITION = """<ir_version: 8, opset_import: ["": 17]>
add (float[n] a, float[n] b) => (float[n] c) { c = Add (a, b) }"""

EMPTY = "int main(void) { return 0; }"
# It refers to every function of the API that a program with an archive can use.
WHOLE = """#include "small.h"
void *volatile used[] = {(void *)&tir_model_small, tirOpen, tirFreeModule, tirFreeError,
  tirDescribe, tirLoadParameters, tirLoadParameterBytes, tirSetParameters, tirCreateRunner, tirRun,
  tirTime};
int main(void) { return !used[0]; }"""


def time_call(call: Callable[[], object], turns: int) -> float:
    return statistics.median(timeit.repeat(call, number=20_000, repeat=turns)) / 20_000


def time_peers_load(model: Path) -> float:
    start = time.perf_counter()
    onnxruntime.InferenceSession(model)
    return time.perf_counter() - start


def print_overhead(turns: int, folder: Path) -> None:
    model = MODELS / f"{MODEL}.onnx"
    prefix = Path(shutil.which("tir-run") or "").parents[1]
    sys.path.insert(0, str(prefix / "lib/python3/dist-packages"))
    os.environ["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    import tir

    onnx.save(onnx.parser.parse_model(ADDITION), folder / "small.onnx")
    small = tir.compile(folder / "small.onnx", folder / "small.so")
    archive = tir.compile(folder / "small.onnx", folder / "small.a")
    large = tir.compile(model, folder / "large.so")
    package = shlex.split(tool("pkg-config", "--cflags", "--libs", "tir").stdout)

    def build(source: str, *flags: str) -> Path:
        (folder / "main.c").write_text(source)
        tool(
            "cc", "-O2", "-s", "-Wl,--gc-sections", folder / "main.c", *flags, "-o", folder / "main"
        )
        return folder / "main"

    program = build(Path(__file__).with_suffix(".c").read_text(), *package)
    runs = [tool(program, small.path, large.path).stdout.split() for _ in range(turns)]
    from_c, loading = (statistics.median(map(float, x)) for x in zip(*runs, strict=True))
    x = np.ones(16, np.float32)
    ours, theirs = tir.load(small), onnxruntime.InferenceSession(folder / "small.onnx")
    from_python = time_call(lambda: ours(x, x), turns)
    peers_call = time_call(lambda: theirs.run(None, {"a": x, "b": x}), turns)
    peers_load = statistics.median(time_peers_load(model) for _ in range(turns))

    print_header("Cost", "tir", "ONNX Runtime", "Ratio")
    print_cells("A call from C", f"{from_c * 1e6:.2f} µs", "", "")
    for name, unit, scale, own, peers in [
        ("A call from Python", "µs", 1e6, from_python, peers_call),
        ("Loading ResNet-50", "ms", 1e3, loading, peers_load),
    ]:
        print_cells(name, *(f"{x * scale:.2f} {unit}" for x in (own, peers)), f"{peers / own:.1f}")
    for name, flags in [("a program", []), ("a `-static` program", ["-static"])]:
        added = build(WHOLE, os.fspath(archive), *package, *flags).stat().st_size
        added -= build(EMPTY, *flags).stat().st_size
        print_cells(f"The runtime in {name}", f"{added / 1000:.0f} KB", "", "")
