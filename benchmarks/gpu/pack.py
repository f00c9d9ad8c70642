"""Packs the compiled GPU checks and benchmarks, with tir-run, for a machine that has a GPU.

There, unpack the file and run `python3 -m benchmarks.gpu.run` in its folder. That needs NumPy, and
PyTorch for the ratios, but nothing of LLVM or of CUDA's toolkit.
"""

import argparse
import json
import os
import shutil
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.gpu.checks import CHECKS
from benchmarks.gpu.program import CUDA_EXTRAS, Program, tool
from benchmarks.gpu.rows import make_rows

SCRIPTS = ["checks.py", "program.py", "rows.py", "run.py"]


def get_targets(arch: str) -> dict[str, str]:
    return {
        "cuda": f"cuda -arch={arch}",
        "cuda_extras": f"cuda -arch={arch} {CUDA_EXTRAS}",
        "opencl": "opencl",
    }


def compile_program(program: Program, spec: str, artifact: Path) -> None:
    artifact.parent.mkdir(exist_ok=True)
    source = artifact.with_suffix(".mlir")
    source.write_text(program.text())
    tool("tir-compile", source, f"--target={spec}", "-o", artifact)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    parser.add_argument("output", type=Path, metavar="FILE.tar.gz")
    parser.add_argument("--arch", default="sm_90", help="of the CUDA device (default: %(default)s)")
    parser.add_argument(
        "--shrink", type=int, default=1, help="divide the benchmarks' sizes by this"
    )
    parser.add_argument("--only", default="", help="pack only the programs whose names hold this")
    options = parser.parse_args()

    targets = get_targets(options.arch)
    programs = {check.name: check.program for check in CHECKS}
    programs |= {f"timed_{row.name}": row.program for row in make_rows(options.shrink)}
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(os.cpu_count()) as pool:
        root = Path(temporary)
        jobs = [
            pool.submit(compile_program, program, spec, root / target / f"{name}.so")
            for target, spec in targets.items()
            for name, program in programs.items()
            if options.only in name
        ]
        for job in jobs:
            job.result()
        (root / "bundle.json").write_text(
            json.dumps({"targets": targets, "shrink": options.shrink})
        )
        shutil.copy(shutil.which("tir-run") or "tir-run", root)
        (root / "benchmarks/gpu").mkdir(parents=True)
        for script in SCRIPTS:
            shutil.copy(Path(__file__).with_name(script), root / "benchmarks/gpu")
        with tarfile.open(options.output, "w:gz") as bundle:
            bundle.add(root, "tir-gpu")
    megabytes = options.output.stat().st_size / 1e6
    print(f"Wrote {options.output}: {len(jobs)} artifacts, {megabytes:.1f} MB")


if __name__ == "__main__":
    main()
