"""Removes each wait, fence and barrier from a text of PTX in turn, to show that it is missed.

    assert find_unmissed(ptx, lambda text: Kernel(text, 128).launch(1, x, y)) == []
    assert find_unmissed_in_artifact(artifact, lambda changed: tool("tir-run", changed, ...)) == []

Run the kernels at sizes at which every loop goes round more often than it has stages.
"""

import dataclasses
import re

from benchmarks.gpu.program import ToolError
from benchmarks.gpu.ptx import SimulatorError, read_ptx

OPCODES = [
    r"bar(rier)?(\.cta|\.warp)?\.(sync|arrive)",
    r"cp\.async(\.bulk)?\.(commit_group|wait_group|wait_all)",
    r"fence\.(proxy\.async|mbarrier_init)",
    r"mbarrier\.(arrive|expect_tx|try_wait|test_wait)",
    r"wgmma\.(fence|commit_group|wait_group)",
]
INSTRUCTION = re.compile(
    rf"(?P<guard>@!?%?\w+\s+)?(?<![\w.])(?P<opcode>{'|'.join(OPCODES)})\S*?(\s+(?P<first>[^,;]*)[^;]*)?;"
)


@dataclasses.dataclass(frozen=True)
class Removal:
    line: int
    opcode: str
    # The whole text without the instruction. Its length and its lines' numbers are unchanged.
    ptx: str = dataclasses.field(repr=False)


def remove_each(ptx):
    for found in INSTRUCTION.finditer(ptx):
        # A test of an mbarrier succeeds at once instead.
        is_test = found["opcode"].endswith("_wait")
        stub = f"{found['guard'] or ''}mov.pred {found['first']}, 1;" if is_test else ""
        newlines = "\n" * found[0].count("\n")
        stub = (stub + newlines).ljust(len(found[0]))
        line = ptx.count("\n", 0, found.start()) + 1
        yield Removal(line, found["opcode"], ptx[: found.start()] + stub + ptx[found.end() :])


def find_unmissed(ptx, run):
    """The removals after which `run(text)` reports neither a hazard nor a deadlock."""
    run(ptx)
    removals = list(remove_each(ptx))
    assert removals, "there is nothing to remove"
    return [removal for removal in removals if not is_missed(removal, run)]


def is_missed(removal, run):
    try:
        run(removal.ptx)
    except (SimulatorError, ToolError) as error:
        if not re.search(r"line \d+ \(.*(hazard|diverged)|deadlock.*line \d+", str(error)):
            raise
        return True
    return False


def find_unmissed_in_artifact(artifact, run):
    """The same for what tir-compile made. `run` takes the path of a changed copy."""
    ptx, changed = read_ptx(artifact), artifact.with_suffix(".changed.so")

    def run_changed(text):
        changed.write_bytes(artifact.read_bytes().replace(ptx.encode(), text.encode()))
        run(changed)

    return find_unmissed(ptx, run_changed)
