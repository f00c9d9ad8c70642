"""Sets the main loops of tir's products and attention beside Triton's, without a GPU.

Triton gets the tile, the warps and the stages of tir's printed schedule. The tools must be on PATH,
and LD_LIBRARY_PATH must lead to the simulator's libcuda.so.1.
"""

import argparse
import collections
import dataclasses
import fnmatch
import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import triton

from benchmarks.gpu import sass
from benchmarks.gpu.program import Program, ToolError, tool
from benchmarks.gpu.ptx import Counts, Kernel, read_counts, read_ptx
from benchmarks.gpu.rows import make_rows
from benchmarks.gpu.steps import Tiling, print_schedule, read_tiling
from benchmarks.gpu.triton_peer import NVIDIA_TOOLS, make_attention, make_product

PAGE = Path(__file__).parents[2] / "docs/gpu-performance.md"
MARK = "<!-- ./dev bench --gpu-code --write -->\n"
MAX_RATIO = 1.15

CASES = {
    f"{row.name}:{arch}": (row.program, arch)
    for arch in sass.SHARED_BYTES_OF_SM
    for row in make_rows()
    if row.name.startswith(("product", "attention"))
}


@dataclasses.dataclass(frozen=True)
class Side:
    ptx: str
    loop: sass.MainLoop
    # For each multiply-add. A loading warp's instructions are shared among the other warps.
    cost: float
    registers: int
    spilled_bytes: int
    resident_groups: int
    counts: Counts


@dataclasses.dataclass(frozen=True)
class Comparison:
    name: str
    tiling: Tiling
    ours: Side
    theirs: Side

    @property
    def ratio(self) -> float:
        return self.ours.cost / self.theirs.cost

    @property
    def misses(self) -> list[str]:
        found = {
            "instructions": self.ratio > MAX_RATIO,
            "spills": self.ours.spilled_bytes,
            "conflicts": self.ours.counts.bank_conflicts,
        }
        return [word for word, is_missed in found.items() if is_missed]


def assemble(kernel: Kernel, counts: Counts, arch: str, tiling: Tiling, stem: Path) -> Side:
    """Leaves the PTX and the SASS at `stem`."""
    source, cubin = stem.with_suffix(".ptx"), stem.with_suffix(".cubin")
    source.write_text(kernel.ptx)
    flags = ["-v", "-lineinfo", f"-arch={arch}", f"--entry={counts.kernel}"]
    done = subprocess.run(
        [NVIDIA_TOOLS / "ptxas", *flags, source, "-o", cubin], capture_output=True, text=True
    )
    if done.returncode != 0:
        raise ToolError(f"ptxas refuses {source}: {done.stderr}")
    listing = tool(NVIDIA_TOOLS / "nvdisasm", "-c", "-gp", cubin)
    stem.with_suffix(".sass").write_text(listing)

    step = tiling.multiply_adds // tiling.warps
    loop = sass.find_main_loop(sass.parse(listing), step)
    cost = len(loop.body) / loop.multiply_adds + len(loop.loader) / tiling.multiply_adds
    registers = int(re.findall(r"Used (\d+) registers", done.stderr)[0])
    spilled = int(re.findall(r"(\d+) bytes spill stores", done.stderr)[0])
    groups = sass.count_resident_groups(arch, kernel.threads, registers, kernel.shared_bytes)
    return Side(kernel.ptx, loop, cost, registers, spilled, groups, counts)


def run_ours(source: Path, arch: str) -> tuple[Kernel, Counts]:
    """The first kernel. Of the whole problem, only its first and its last group are simulated."""
    artifact, log = source.with_suffix(".so"), source.with_suffix(".counts")
    with tempfile.TemporaryDirectory() as stages:
        target = f"--target=cuda -arch={arch}"
        tool("tir-compile", source, target, f"--dump-dir={stages}", "-o", artifact)
        lowered = next(Path(stages).glob("*-tir-to-upstream.mlir")).read_text()
    buffers = re.findall(r"memref<(\d+)x[a-z]+(\d+)", re.findall(r"workgroup\(.*", lowered)[0])
    shared_bytes = sum(int(size) * int(bits) // 8 for size, bits in buffers)

    log.unlink(missing_ok=True)
    settings = ["env", "SIMULATED_GROUPS=1", f"SIMULATED_COUNTS={log}"]
    tool(*settings, "tir-run", artifact, "--benchmark", "--runs=1", "--warmup=0")
    ptx = read_ptx(artifact)
    threads = math.prod(map(int, re.findall(r"\.reqntid (.*)", ptx)[0].split(",")))
    return Kernel(ptx, threads, shared_bytes), read_counts(log)[0]


def run_triton(program: Program, arch: str, tiling: Tiling, tma: bool) -> tuple[Kernel, Counts]:
    """One group. No count depends on the values, so they are zeros."""
    options = (tiling.stages, tiling.warps, int(arch[3:5]))
    stored = np.uint16 if program.dtype == "bf16" else np.float32
    tile = tiling.rows, tiling.columns, tiling.k
    if tiling.is_attention:
        attention = make_attention(program.dtype, tile, *options, tma=tma, masked=False)
        length, depth = map(int, program.inputs[0].shape[-2:])
        tensors = [np.zeros((1, length, depth), stored) for _ in range(4)]
        sizes = np.int32(length), np.int32(length)
        return attention.kernel, attention.launch(1, *tensors, *sizes, np.float32(1))

    product = make_product(program.dtype, tile, *options, tma=tma, masked=False)
    k, n = map(int, program.inputs[1].shape)
    m, k = tiling.rows, tiling.k_of_split or k
    tensors = [np.zeros(shape, stored) for shape in [(m, k), (k, n), (m, n)]]
    return product.kernel, product.launch(1, *tensors, np.int32(m), np.int32(n), np.int32(k))


def compare(name: str, root: Path) -> Comparison:
    program, arch = CASES[name]
    folder = root / name.replace(":", "_")
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "tir.mlir"
    source.write_text(program.text())
    tiling = read_tiling(print_schedule(source, f"cuda -arch={arch}"), program)
    ours = assemble(*run_ours(source, arch), arch, tiling, folder / "tir")
    peer = run_triton(program, arch, tiling, tma="cp.async.bulk.tensor" in ours.ptx)
    return Comparison(name, tiling, ours, assemble(*peer, arch, tiling, folder / "triton"))


def format_loop(loop: sass.MainLoop) -> str:
    text = f"{len(loop.body)} ÷ {len(loop.products)} = {len(loop.body) / len(loop.products):.2f}"
    return f"{text}, and {len(loop.loader)} to load" if loop.loader else text


def format_row(row: Comparison) -> list[str]:
    sides, tiling = (row.ours, row.theirs), row.tiling
    sizes = [side.loop.multiply_adds / len(side.loop.products) for side in sides]
    is_uneven = sizes[0] != sizes[1] or any(side.loop.loader for side in sides)
    pairs = [
        [side.registers for side in sides],
        [side.spilled_bytes for side in sides],
        [side.resident_groups for side in sides],
        [side.counts.bank_conflicts // side.counts.groups for side in sides],
        [side.counts.sectors_read // side.counts.groups for side in sides],
    ]
    return [
        f"`{row.name}`",
        f"{tiling.rows}x{tiling.columns}x{tiling.k}, {tiling.warps}, {tiling.stages}",
        row.ours.loop.products[0].name,
        *(format_loop(side.loop) for side in sides),
        f"{row.ratio:.2f}{' †' * is_uneven}",
        *(f"{ours:,} / {theirs:,}" for ours, theirs in pairs),
        ", ".join(row.misses),
    ]


def format_table(rows: list[Comparison]) -> str:
    head = ["Row", "Tile, warps, stages", "Unit", "tir's loop", "Triton's loop", "Ratio"]
    head += ["Registers", "Spilled bytes", "Groups in an SM", "Bank conflicts", "Sectors read"]
    head += ["Misses"]
    lines = [f"| {' | '.join(cells)} |" for cells in [head, *map(format_row, rows)]]
    lines.insert(1, "|---" * len(head) + "|")
    release = re.findall(r"release ([\d.]+)", tool(NVIDIA_TOOLS / "ptxas", "--version"))[0]
    summary = (
        f"{sum(not row.misses for row in rows)} of {len(rows)} rows meet the target. "
        f"Each pair is tir / Triton {triton.__version__}, both assembled by `ptxas` {release}."
    )
    if any("†" in line for line in lines):
        summary += (
            "\n† marks a ratio for each multiply-add, where the matrix instructions differ in "
            "shape or a warp only loads."
        )
    return "\n".join([*lines, "", summary, ""])


def explain(row: Comparison) -> None:
    """Prints the opcodes of which tir has more than Triton, and the PTX behind them."""
    print(f"\n{row.name}: instructions in the loop, with Triton's scaled to the same work")
    lines = row.ours.ptx.splitlines()
    scale = row.ours.loop.multiply_adds / row.theirs.loop.multiply_adds
    ours, theirs = (
        collections.Counter(x.name for x in side.loop.body) for side in (row.ours, row.theirs)
    )
    for name in sorted(ours | theirs, key=lambda name: theirs[name] * scale - ours[name]):
        if ours[name] == theirs[name] * scale:
            continue
        places = collections.Counter(x.ptx_line for x in row.ours.loop.body if x.name == name)
        origins = collections.defaultdict(list)
        for place in places.elements() if ours[name] > theirs[name] * scale else ():
            words = [word for word in lines[place - 1].split() if word[0] not in "@{"]
            origins[words[0] if place and words else "?"].append(place)
        causes = ", ".join(f"{len(x)} from {op} (line {min(x)})" for op, x in origins.items())
        print(f"  {name:10} {ours[name]:5} {theirs[name] * scale:5.0f}  {causes}".rstrip())
    for line, count in row.ours.counts.conflicts_by_line.items():
        print(f"  {count} conflicts at line {line}: {' '.join(lines[int(line) - 1].split())}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench --gpu-code", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="a part of a name, perhaps with * (default: all)")
    add("--gpu-code", action="store_true", help=argparse.SUPPRESS)
    add("--list", action="store_true", help="print the names of the rows")
    add("--explain", action="store_true", help="trace extra instructions and conflicts to the PTX")
    add("--keep", type=Path, metavar="FOLDER", help="leave both sides' PTX and SASS there")
    add("--write", action="store_true", help="put the table in docs/gpu-performance.md")
    options = parser.parse_args()
    if options.write and options.rows:
        parser.error("--write replaces the whole table; name no rows")
    matches = {x: fnmatch.filter(CASES, f"*{x}*") for x in options.rows or ["*"]}
    for pattern, found in matches.items():
        if not found:
            parser.error(f"no row's name holds '{pattern}'; choose from {', '.join(CASES)}")
    names = [name for name in CASES if any(name in found for found in matches.values())]
    if options.list:
        print(*names, sep="\n")
        return 0

    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(os.cpu_count()) as pool:
        try:
            rows = list(pool.map(compare, names, [options.keep or Path(temporary)] * len(names)))
        except ToolError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    table = format_table(rows)
    print(table, end="")
    for row in rows if options.explain else ():
        explain(row)
    if options.write:
        before, _, after = PAGE.read_text().split(MARK)
        PAGE.write_text(MARK.join([before, table, after]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
