"""Compiles CUDA C++ to PTX with NVIDIA's compiler, as its Python packages ship it."""

import ctypes
import importlib.util
from pathlib import Path


def find_package(name):
    return Path(importlib.util.find_spec(name).submodule_search_locations[0])


TOOLKIT = find_package("nvidia") / "cu13"
INCLUDES = [
    TOOLKIT / "include",
    TOOLKIT / "include/cccl",
    find_package("cutlass_library") / "source/include",
]


def compile_cuda(source: Path, arch: str) -> str:
    ctypes.CDLL(TOOLKIT / "lib/libnvrtc-builtins.so.13.0")
    nvrtc = ctypes.CDLL(TOOLKIT / "lib/libnvrtc.so.13")
    program = ctypes.c_void_p()
    name = source.name.encode()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), name, 0, None, None)

    def read(what):
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.value.decode()

    # Its cache is in the driver, whose private functions the simulator lacks.
    flags = [f"-arch=compute_{arch}", "--no-cache", "-std=c++17", "-DNDEBUG", "-default-device"]
    flags += [f"-I{folder}" for folder in INCLUDES]
    pointers = (ctypes.c_char_p * len(flags))(*map(str.encode, flags))
    if nvrtc.nvrtcCompileProgram(program, len(flags), pointers) != 0:
        raise RuntimeError(read("ProgramLog"))
    return read("PTX")
