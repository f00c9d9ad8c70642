"""Writes small graphs as text, and runs their artifacts. It needs only NumPy and tir-run."""

import dataclasses
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.generic]
Size = int | str
# Runs a command as `tool` does.
Launcher = Callable[..., str]

# A .npy file has no bf16, so tir-run takes and gives such a tensor as float32.
DTYPES = {"f64": "f8", "f32": "f4", "f16": "f2", "bf16": "f4", "i64": "i8", "i32": "i4", "i8": "i1"}

# Leaves CUDA with the code that it shares with OpenCL.
CUDA_PLAIN = "-shuffles=false -async-copies=false -tensor-cores=false -graphs=false"


class ToolError(Exception):
    pass


def tool(*command: str | Path) -> str:
    """Runs a program that must succeed and print no diagnostic, and returns what it prints."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0 or done.stderr:
        printed = (done.stderr[:3000] + done.stdout[:3000]).strip()
        raise ToolError(f"{command[0]} ended with {done.returncode}: {printed}")
    return done.stdout


@dataclasses.dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[Size, ...]
    dtype: str

    @property
    def type(self) -> str:
        return f"tensor<[{', '.join(map(str, self.shape))}], {self.dtype}>"


class Program:
    """A graph under construction. Its result is that of its last operator."""

    def __init__(self, dtype: str = "f32") -> None:
        self.dtype = dtype
        self.inputs: list[Tensor] = []
        self.parameters: list[Tensor] = []
        self.lines: list[str] = []
        self.last = Tensor("", (), dtype)

    def input(self, *shape: Size, dtype: str = "") -> Tensor:
        self.inputs.append(Tensor(f"x{len(self.inputs)}", shape, dtype or self.dtype))
        return self.inputs[-1]

    def parameter(self, *shape: int, kind: str = "w") -> Tensor:
        self.parameters.append(Tensor(f"{kind}{len(self.parameters)}", shape, self.dtype))
        return self.parameters[-1]

    def op(
        self,
        name: str,
        *operands: Tensor,
        rest: str = "",
        shape: Sequence[Size] | None = None,
        dtype: str = "",
    ) -> Tensor:
        """By default the result is like the first operand."""
        like = operands[0]
        self.last = Tensor(
            f"v{len(self.lines)}",
            like.shape if shape is None else tuple(shape),
            dtype or like.dtype,
        )
        names = ", ".join(f"%{x.name}" for x in operands)
        types = ", ".join(x.type for x in operands)
        self.lines.append(f"  %{self.last.name} = relax.{name} {names} {rest} : {types}")
        return self.last

    def conv(self, x: Tensor, weight: Tensor, stride: int, pad: int, groups: int = 1) -> Tensor:
        shape = [x.shape[0], weight.shape[0], *slide(x.shape[2:], weight.shape[2:], stride, pad)]
        rest = f"strides {[stride] * 2} pads {[pad] * 4} dilations [1, 1] groups {groups}"
        return self.op("conv", x, weight, rest=rest, shape=shape)

    def max_pool(self, x: Tensor, size: int, stride: int, pad: int) -> Tensor:
        shape = [*x.shape[:2], *slide(x.shape[2:], [size] * 2, stride, pad)]
        rest = f"window {[size] * 2} strides {[stride] * 2} pads {[pad] * 4} dilations [1, 1]"
        return self.op("max_pool", x, rest=rest, shape=shape)

    def text(self) -> str:
        arguments = [f"%{x.name}: {x.type}" for x in self.inputs]
        arguments += [f"%{x.name}: {x.type} {{tir.parameter = true}}" for x in self.parameters]
        return "\n".join(
            [
                f"relax.func @main({', '.join(arguments)}) -> {self.last.type} {{",
                *self.lines,
                f"  relax.return %{self.last.name} : {self.last.type}",
                "}\n",
            ]
        )


def slide(sizes: Sequence[Size], window: Sequence[Size], stride: int, pad: int) -> list[Size]:
    """How many places a window has."""
    return [
        (size + 2 * pad - int(taps)) // stride + 1
        if isinstance(size, int)
        else f"({size} + {2 * pad} - {taps}) floordiv {stride} + 1"
        for size, taps in zip(sizes, window, strict=True)
    ]


def make_inputs(tensors: Sequence[Tensor], sizes: Mapping[str, int], seed: int = 0) -> list[Array]:
    """Floats that every type holds exactly, and small integers."""
    rng = np.random.default_rng(seed)
    arrays: list[Array] = []
    for tensor in tensors:
        shape = [sizes[size] if isinstance(size, str) else size for size in tensor.shape]
        whole = rng.integers(-127, 128, shape, np.int8)
        values = whole % 7 if tensor.dtype[0] == "i" else whole / np.float32(64)
        arrays.append(np.asarray(values, DTYPES[tensor.dtype]))
    return arrays


def save_inputs(inputs: Sequence[Array], folder: Path) -> list[str]:
    """Returns the flags that pass them to tir-run."""
    for i, array in enumerate(inputs):
        np.save(folder / f"input{i}.npy", array)
    return [f"--input={folder}/input{i}.npy" for i in range(len(inputs))]


def call(
    command: Sequence[str | Path], inputs: Sequence[Array], folder: Path, launch: Launcher = tool
) -> Array:
    """`command` is tir-run with an artifact of one result."""
    output = folder / "output.npy"
    output.unlink(missing_ok=True)
    launch(*command, *save_inputs(inputs, folder), f"--output={output}")
    result: Array = np.load(output)
    return result


def assert_close(actual: Array, expected: Array, dtype: str, roundings: int = 2) -> None:
    """Relative to the largest value, allows 1e-4, or so many roundings to a 16-bit type."""
    step = {"f16": 2.0**-11, "bf16": 2.0**-8}.get(dtype, 0)
    allowed = 0 if dtype[0] == "i" else max(roundings * step, 1e-4)
    got, wanted = np.asarray(actual, np.float64), np.asarray(expected, np.float64)
    allowed *= np.abs(wanted).max(initial=0, where=np.isfinite(wanted))
    # NumPy's assertion takes seconds for a large array, so it sees only those that may differ.
    with np.errstate(invalid="ignore"):
        if got.shape == wanted.shape and np.abs(got - wanted).max(initial=0) <= allowed:
            return
    np.testing.assert_allclose(got, wanted, rtol=0, atol=allowed, strict=True)
