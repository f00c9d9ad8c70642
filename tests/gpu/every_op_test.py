"""Each op of `arith` and `math`, in each type that a kernel takes, compiles or is refused in words.

The ops come from MLIR's headers, so those of a later MLIR are tested too.
"""

import collections
import functools
import itertools
import re
import subprocess
from pathlib import Path

import pytest

DIALECTS = Path("/usr/lib/llvm-22/include/mlir/Dialect")
HEADERS = [DIALECTS / "Arith/IR/ArithOps.h.inc", DIALECTS / "Math/IR/MathOps.h.inc"]
NAMES = sorted(
    {name for x in HEADERS for name in re.findall(r'"((?:arith|math)\.\w+)"', x.read_text())}
    - {"arith.constant"}
)
TYPES = ["i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"]
PROPERTIES = {"arith.cmpi": "<{predicate = 2 : i64}>", "arith.cmpf": "<{predicate = 4 : i64}>"}
# Their operands would be of the type `index`.
NOT_IN_KERNELS = {"arith.index_cast", "arith.index_castui"}

SCALING = {"arith.scaling_extf", "arith.scaling_truncf"}
EXTENDED = {"arith.addui_extended", "arith.mulsi_extended", "arith.mului_extended"}
REFUSED = {
    "cpu -mcpu=x86-64": SCALING,
    "cpu -mcpu=haswell": SCALING,
    "cuda -arch=sm_70": SCALING,
    "cuda -arch=sm_80": SCALING,
    "cuda -arch=sm_90a": SCALING,
    "opencl": SCALING | EXTENDED,
}


# Operands and results, in which T and U stand for any two types.
PATTERNS = [("T", "U"), ("T U", "T"), ("T T", "T"), ("T T", "i1"), ("T T T", "T"), ("i1 T T", "T")]
PATTERNS += [("T", "i1"), ("T T", "U"), ("T", "T T"), ("T T", "T T"), ("T T", "T i1")]


def fill_in(pattern, types):
    """Its signatures."""
    return {
        tuple(tuple(side.replace("T", t).replace("U", u).split()) for side in pattern)
        for t, u in itertools.product(types, types)
    }


def spell(name, operands, results, label):
    values = ", ".join(f"%{t}_{k}" for k, t in enumerate(operands))
    signature = f"({', '.join(operands)}) -> ({', '.join(results)})"
    return f'%{label}:{len(results)} = "{name}"({values}) {PROPERTIES.get(name, "")} : {signature}'


def keep_valid(candidates):
    """Those pairs of a name and a signature that the op's verifier takes."""
    candidates, parts = sorted(set(candidates)), []
    for name, (operands, results) in candidates:
        arguments = ", ".join(f"%{t}_{k}: {t}" for k, t in enumerate(operands))
        op = spell(name, operands, results, "r")
        parts.append(f"func.func @f{len(parts)}({arguments}) {{\n{op}\nreturn }}\n")
    command = ["tir-opt", "--split-input-file", "--mlir-disable-threading", "-"]
    done = subprocess.run(command, input="// -----\n".join(parts), capture_output=True, text=True)
    return [candidates[int(number)] for number in re.findall(r"func\.func @f(\d+)", done.stdout)]


@functools.cache
def find_forms():
    """The signatures of each op. A few types tell which patterns are worth filling in with all."""
    few = ["i16", "i32", "f16", "f32"]
    pairs = list(itertools.product(NAMES, PATTERNS))
    valid = set(keep_valid((name, x) for name, pattern in pairs for x in fill_in(pattern, few)))
    pairs = [(n, p) for n, p in pairs if any((n, x) in valid for x in fill_in(p, few))]
    forms = collections.defaultdict(list)
    for name, signature in keep_valid((n, x) for n, p in pairs for x in fill_in(p, TYPES)):
        forms[name].append(signature)
    return forms


def write_kernel(name):
    """One block with all forms of the op."""
    forms = find_forms()[name]
    stored = [(f"%r{i}#{k}", t) for i, form in enumerate(forms) for k, t in enumerate(form[1])]
    read = sorted({x for operands, _ in forms for x in enumerate(operands)})
    written = {t: f"buffer<[{len(stored)}, n], {t}>" for _, t in stored}
    arguments = [f"%x{t}_{k}: buffer<[n], {t}>" for k, t in read]
    arguments += [f"out %y{t}: {kind}" for t, kind in written.items()]
    into = ", ".join(f"%y{t}[{row}, i] : {written[t]}" for row, (_, t) in enumerate(stored))
    return "\n".join(
        [
            f"tir.func @{name.replace('.', '_')}({', '.join(arguments)}) {{",
            f'tir.block "all" spatial(i < n) into {into} {{',
            *(f"%{t}_{k} = tir.load %x{t}_{k}[i] : buffer<[n], {t}>" for k, t in read),
            *(spell(name, *form, f"r{i}") for i, form in enumerate(forms)),
            f"tir.yield {', '.join(x for x, _ in stored)} : {', '.join(t for _, t in stored)}",
            "}}\n",
        ]
    )


def compile_ops(names, target, folder):
    (folder / "ops.mlir").write_text("".join(map(write_kernel, names)))
    command = ["tir-compile", folder / "ops.mlir", f"--target={target}", "-o", folder / "ops.so"]
    return subprocess.run(command, capture_output=True, text=True)


def test_each_op_has_a_form():
    assert set(NAMES) - set(find_forms()) == NOT_IN_KERNELS


@pytest.mark.parametrize("target", REFUSED)
def test_compiles_or_is_refused(target, tmp_path):
    done = compile_ops(sorted(set(find_forms()) - REFUSED[target]), target, tmp_path)
    assert done.returncode == 0, done.stderr[:3000]
    for name in REFUSED[target]:
        done = compile_ops([name], target, tmp_path)
        assert done.returncode == 1
        assert re.search(
            rf"ops\.mlir:\d+:\d+: error: .* has no code for this '{name}'", done.stderr
        )
