"""Packs the compiled GPU checks and benchmarks, with tir-run, for a machine that has a GPU.

There, unpack the file and run `python3 -m benchmarks.gpu.run` in its folder. That needs NumPy, and
PyTorch for the ratios, but nothing of LLVM or of CUDA's toolkit.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.gpu.checks import CHECKS
from benchmarks.gpu.knobs import Variation, vary
from benchmarks.gpu.program import CUDA_PLAIN, ToolError, tool
from benchmarks.gpu.rows import make_rows

SCRIPTS = ["checks.py", "networks.py", "program.py", "report.py", "rows.py", "run.py", "timing.py"]
MAX_BYTES = 64 << 20


def get_targets(arch: str) -> dict[str, str]:
    return {
        "cuda": f"cuda -arch={arch}",
        "cuda_plain": f"cuda -arch={arch} {CUDA_PLAIN}",
        "opencl": "opencl",
    }


def compile_source(source: str, spec: str, artifact: Path, schedule: str = "") -> None:
    artifact.parent.mkdir(exist_ok=True)
    artifact.with_suffix(".mlir").write_text(source)
    flags = [f"--target={spec}"]
    if schedule:
        artifact.with_suffix(".schedule").write_text(schedule)
        flags.append(f"--schedule={artifact.with_suffix('.schedule')}")
    tool("tir-compile", artifact.with_suffix(".mlir"), *flags, "-o", artifact)


def compile_variation(root: Path, row: str, x: Variation) -> dict[str, str] | None:
    """Its entry in bundle.json. A value may be refused, as when it needs too much memory."""
    artifact = f"knobs/{row}_{x.knob}_{x.value}.so"
    try:
        compile_source(x.source, x.spec, root / artifact, x.schedule)
    except ToolError as error:
        reason = re.split("error: |warning: ", str(error), maxsplit=1)[-1].partition("\n")[0]
        print(f"Left out {row} with {x.knob} {x.value}: {reason}")
        return None
    return {"row": row, "knob": x.knob, "default": x.default, "value": x.value, "file": artifact}


def fill(root: Path, arch: str, shrink: int, only: str) -> None:
    targets = get_targets(arch)
    rows = {row.name: row for row in make_rows(shrink) if re.search(only, f"timed_{row.name}")}
    programs = {check.name: check.program for check in CHECKS if re.search(only, check.name)}
    programs |= {f"timed_{name}": row.program for name, row in rows.items()}
    if not programs:
        raise ToolError(f"no check or row has a name that matches '{only}'")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [
            pool.submit(compile_source, program.text(), spec, root / target / f"{name}.so")
            for target, spec in targets.items()
            for name, program in programs.items()
        ]:
            job.result()
        jobs = [
            pool.submit(compile_variation, root, name, variation)
            for name, row in rows.items()
            for variation in vary(row, targets["cuda"], root / f"cuda/timed_{name}.mlir")
        ]
    knobs = [entry for job in jobs if (entry := job.result())]
    contents = {"targets": targets, "shrink": shrink, "knobs": knobs}
    (root / "bundle.json").write_text(json.dumps(contents, indent=1))
    shutil.copy(shutil.which("tir-run") or "tir-run", root)
    (root / "benchmarks/gpu").mkdir(parents=True)
    for script in SCRIPTS:
        shutil.copy(Path(__file__).with_name(script), root / "benchmarks/gpu")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    add = parser.add_argument
    add("output", type=Path, metavar="FILE.tar.gz")
    add("--arch", default="sm_90a", help="of the CUDA device (default: %(default)s)")
    add("--shrink", type=int, default=1, metavar="N", help="divide the benchmarks' sizes by this")
    add("--only", default="", metavar="REGEX", help="pack only the programs whose names match")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        try:
            fill(root, options.arch, options.shrink, options.only)
        except ToolError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        with tarfile.open(options.output, "w:gz") as bundle:
            bundle.add(root, "tir-gpu")
        count = len(list(root.rglob("*.so")))
    size = options.output.stat().st_size
    print(f"Wrote {options.output}: {count} artifacts, {size / 2**20:.1f} MiB")
    if size > MAX_BYTES:
        print(f"error: a bundle must stay under {MAX_BYTES >> 20} MiB; use --only", file=sys.stderr)
    return int(size > MAX_BYTES)


if __name__ == "__main__":
    sys.exit(main())
