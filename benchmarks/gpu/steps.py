"""Prints the default GPU schedule of a product or of attention, and reads its tiling."""

import dataclasses
import math
import re
from pathlib import Path

from benchmarks.gpu.program import Program, tool


@dataclasses.dataclass(frozen=True)
class Tiling:
    """For attention, the rows are queries, the columns are keys, and K is the size of a head."""

    rows: int
    columns: int
    k: int
    # Those that multiply.
    warps: int
    stages: int
    # The length of K that one group sums under split-K, or 0.
    k_of_split: int
    is_attention: bool

    @property
    def multiply_adds(self) -> int:
        """Those of a group in one step."""
        return self.rows * self.columns * self.k * (2 if self.is_attention else 1)


def print_schedule(source: Path, spec: str) -> str:
    return tool("tir-opt", source, f"--tir-print-schedule=target={spec}")


def read_tiling(schedule: str, program: Program) -> Tiling:
    def find(pattern: str, usual: int = 0) -> int:
        found = re.search(pattern, schedule)
        return int(found[1]) if found else usual

    rows = find(r"\.tile .*\bi by (\d+)")
    keys = find(r"\.online_softmax .* by (\d+)")
    # The first layout is the result's, with a digit such as `i 8 by 16` for each group of threads.
    layout = re.findall(r"\.distribute .*", schedule)[0]
    threads = math.prod(map(int, re.findall(r"(\d+) by", layout)))
    return Tiling(
        rows,
        keys or find(r"\.tile .*\bj by (\d+)"),
        int(program.inputs[0].shape[-1]) if keys else find(r"\.tile .*\bk by (\d+)"),
        threads // 32,
        find(r"\.pipeline .* by (\d+)", usual=1),
        find(r"\.split_reduction .* by (\d+)"),
        is_attention=bool(keys),
    )
