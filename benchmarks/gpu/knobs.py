"""The values of the main knobs that a bundle times beside the defaults, each changed alone."""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.gpu.rows import Row
from benchmarks.gpu.steps import print_schedule, read_tiling

TILES = [(128, 128), (128, 64), (64, 128), (64, 64)]
SPLITS = [1, 2, 4]
STAGES = [2, 3, 4, 5]
KEYS = [32, 64, 128]


@dataclasses.dataclass(frozen=True)
class Variation:
    knob: str
    default: str
    value: str
    source: str
    spec: str
    # The text for --schedule, or "".
    schedule: str = ""


def vary_target(row: Row, spec: str) -> Iterator[Variation]:
    source = row.program.text()

    def turn_off(option: str) -> Variation:
        return Variation(option, "on", "off", source, f"{spec} -{option}=false")

    if row.name in ("softmax", "layer_norm"):
        yield turn_off("shuffles")
    if row.is_graph:
        yield turn_off("graphs")
    if not row.passes and not row.name.startswith("decoding"):
        yield turn_off("async-copies")
        if "sm_90a" in spec and row.program.dtype != "f32":
            # sm_90 gets all of an H100's shared memory too, so that only the instruction differs.
            older = f"{spec.replace('sm_90a', 'sm_90')} -shared-bytes={227 << 10}"
            yield Variation("unit", "wgmma", "mma", source, older)


def vary_schedule(row: Row, spec: str, file: Path) -> Iterator[Variation]:
    """Edits a number in the printed schedule, or asks the rule for another tile."""
    source, schedule = file.read_text(), print_schedule(file, spec)
    usual = read_tiling(schedule, row.program)

    def edit(knob: str, step: str, default: int, value: int) -> Variation:
        edited = re.sub(rf"(\.{step} .* by )\d+", rf"\g<1>{value}", schedule)
        return Variation(knob, str(default), str(value), source, spec, edited)

    def annotate(*tile: int) -> str:
        return re.sub(r"(relax\.matmul [^:]*)", rf"\1{{tir.group_tile = {list(tile)}}} ", source)

    if usual.stages > 1:
        yield from (edit("stages", "pipeline", usual.stages, x) for x in STAGES)
    if usual.is_attention:
        yield from (edit("keys", "online_softmax", usual.columns, x) for x in KEYS)
        return
    k = int(row.program.inputs[0].shape[1])
    splits, tile = -(-k // (usual.k_of_split or k)), f"{usual.rows}x{usual.columns}"
    for rows, columns in TILES:
        yield Variation("tile", tile, f"{rows}x{columns}", annotate(rows, columns, splits), spec)
    for x in SPLITS:
        yield Variation(
            "split-K", str(splits), str(x), annotate(usual.rows, usual.columns, x), spec
        )


def vary(row: Row, spec: str, file: Path) -> list[Variation]:
    """`file` holds the row's program, and `spec` is its default target."""
    variations = list(vary_target(row, spec))
    if row.name.startswith(("product", "attention")):
        variations += vary_schedule(row, spec, file)
    return [x for x in variations if x.value != x.default]
