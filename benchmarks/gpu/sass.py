"""Reads nvdisasm's listing of a kernel, and counts the instructions of its main loop.

A *step* is one tile along K, or one tile of keys. The main loop is the one that multiplies and also
waits for the next tiles. Every instruction between its label and its branch counts, even one that
is predicated off or jumped over.
"""

import dataclasses
import math
import re
from collections.abc import Sequence

WARP_SIZE = 32
WAITS = ("BAR", "SYNCS", "DEPBAR")
LOADS = ("UTMALDG", "UBLKCP", "LDGSTS")
# Of an A100 and an H100, by architecture.
SHARED_BYTES_OF_SM = {"sm_80": 164 << 10, "sm_90a": 228 << 10}


@dataclasses.dataclass(frozen=True)
class Instruction:
    # With its modifiers, as in HMMA.16816.F32.
    opcode: str
    is_predicated: bool
    # The label that it branches to, or "".
    target: str
    # The line of the PTX that it came from, or 0.
    ptx_line: int

    @property
    def name(self) -> str:
        return self.opcode.partition(".")[0]

    @property
    def multiply_adds(self) -> int:
        """Those of one warp. Four warps share an HGMMA."""
        if shape := re.match(r"HGMMA\.(\d+)x(\d+)x(\d+)", self.opcode):
            return math.prod(map(int, shape.groups())) // 4
        if shape := re.match(r"HMMA\.(16)(8)(\d+)", self.opcode):
            return math.prod(map(int, shape.groups()))
        return WARP_SIZE if self.name == "FFMA" else 0


@dataclasses.dataclass(frozen=True)
class Listing:
    instructions: Sequence[Instruction]
    # Positions in `instructions`, the shortest loop first.
    loops: Sequence[range]

    def find(self, loop: range, names: Sequence[str]) -> list[int]:
        return [i for i in loop if self.instructions[i].name in names]


def parse(text: str) -> Listing:
    """`text` is what `nvdisasm -c` prints for one kernel, perhaps with `-gp`."""
    instructions: list[Instruction] = []
    labels: dict[str, int] = {}
    ends: dict[int, int] = {}
    ptx_line = 0
    for line in text.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(instructions)
        elif place := re.match(r"\s*//## File .*, line (\d+)", line):
            ptx_line = int(place[1])
        elif parts := re.match(r"\s*/\*[0-9a-f]+\*/\s+(@\S+\s+)?([\w.]+)(?:.*`\((.*)\))?", line):
            instructions.append(Instruction(parts[2], bool(parts[1]), parts[3] or "", ptx_line))
            if instructions[-1].name == "BRA" and parts[3] in labels:
                ends[labels[parts[3]]] = len(instructions)

    # ptxas puts rare paths after the EXIT. Their branches back are not loops.
    exits = [i for i, x in enumerate(instructions) if x.name == "EXIT" and not x.is_predicated]
    spans = [range(start, end) for start, end in ends.items()]
    return Listing(instructions, sorted((x for x in spans if not set(x) & set(exits)), key=len))


@dataclasses.dataclass(frozen=True)
class MainLoop:
    # What a multiplying warp issues in one round, with any inner loop written out.
    body: Sequence[Instruction]
    # The matrix instructions of the body or, if it has none, its FFMAs.
    products: Sequence[Instruction]
    # The loop of a warp that only loads, if there is one.
    loader: Sequence[Instruction]

    @property
    def multiply_adds(self) -> int:
        return sum(x.multiply_adds for x in self.products)


def find_main_loop(listing: Listing, multiply_adds_of_step: int) -> MainLoop:
    """The multiply-adds of one warp in a step tell how often an inner loop runs."""
    code = listing.instructions
    names = ["HMMA", "HGMMA"] if listing.find(range(len(code)), ["HMMA", "HGMMA"]) else ["FFMA"]
    multiplying = [loop for loop in listing.loops if listing.find(loop, names)]
    if not multiplying:
        raise ValueError("no loop of the kernel multiplies")

    def count(loop: range) -> int:
        return sum(code[i].multiply_adds for i in listing.find(loop, names))

    innermost = [a for a in multiplying if not any(b != a and holds(a, b) for b in multiplying)]
    inner = max(innermost, key=count)
    main = next((x for x in multiplying if holds(x, inner) and listing.find(x, WAITS)), inner)
    repeats = 0 if main == inner else (multiply_adds_of_step - count(main)) // count(inner)
    body = [code[i] for i in [*main, *list(inner) * repeats]]

    loading = [x for x in listing.loops if listing.find(x, LOADS) and x not in multiplying]
    loader = loading[0] if loading and not listing.find(main, [*LOADS, "LDG"]) else range(0)
    return MainLoop(body, [x for x in body if x.name in names], [code[i] for i in loader])


def holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def count_resident_groups(arch: str, threads: int, registers: int, shared_bytes: int) -> int:
    """How many work-groups an SM holds at once.

    Each quarter of an SM has 16,384 registers, which warps take 256 at a time, and room for 16
    warps. The driver keeps 1 KB of shared memory for each group.
    """
    registers_of_warp = -(-registers * WARP_SIZE // 256) * 256
    warps = 4 * min(16384 // registers_of_warp, 16)
    by_memory = SHARED_BYTES_OF_SM[arch] // (shared_bytes + 1024)
    return min(warps // -(-threads // WARP_SIZE), by_memory, 32)
