import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

__version__: str

class Error(Exception):
    """Has the message that the tools or the C API give."""

class Param:
    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> tuple[int | str, ...]: ...

class Function:
    @property
    def name(self) -> str: ...
    @property
    def inputs(self) -> list[Param]: ...
    @property
    def outputs(self) -> list[Param]: ...
    def __call__(self, /, *inputs: Any, **named: Any) -> Any: ...
    def run(
        self,
        inputs: Sequence[Any],
        outputs: Sequence[Any] | None = None,
        stream: int | None = None,
    ) -> tuple[Any, ...]: ...

class Module:
    @property
    def target(self) -> str: ...
    @property
    def functions(self) -> list[Function]: ...
    @property
    def parameters(self) -> list[Param]: ...
    def __getitem__(self, name: str, /) -> Function: ...
    def __call__(self, /, *inputs: Any, **named: Any) -> Any: ...
    def with_parameters(
        self,
        parameters: str
        | os.PathLike[str]
        | Sequence[str | os.PathLike[str]]
        | bytes
        | Mapping[str, Any],
    ) -> Module: ...

class _Image:
    def __init__(self, path: str | os.PathLike[str], /) -> None: ...
    def read(self) -> bytes: ...

class _MemoryFile:
    def __init__(self, contents: bytes, /) -> None: ...
    @property
    def path(self) -> str: ...

def _find_cuda_architecture(device: str, /) -> str: ...
def _load(
    path: str | os.PathLike[str],
    threads: int,
    externals: dict[str, Callable[..., object]],
    settings: list[str | os.PathLike[str]],
    /,
) -> Module: ...
