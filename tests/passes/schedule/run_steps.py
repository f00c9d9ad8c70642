"""Usage: run_steps.py TEST [TARGET...]. Applies each case of a primitive's test, and prints the IR.

A case starts at `// ----- @KERNEL` and lists steps. Its input is the functions of kernels.txt that
it names. Steps that are taken must keep the reference result, on the host and on each TARGET, and a
refused step the IR. A refusal that is about a block or a loop must show its place too.

After the names, "`OLD` is `NEW`" changes the kernels' text for that case.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FUNCTIONS = Path(__file__).with_name("kernels.txt").read_text().split("\n\n")
TOLERATE = "transform.sequence %root : !transform.any_op failures(suppress) {"
SIZE = 13  # Of every symbol.


def run(*command, text="", check=True):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode in ((0,) if check else (0, 1)), done.stderr
    return done


def wrap(kernels, steps):
    return f"""{kernels}
module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: !transform.any_op) {{
{steps}
transform.yield
}} }}"""


def apply(text, check=True):
    return run("tir-opt", "-", "--tir-apply-schedule", text=text, check=check)


def get_kernel_after(kernels, steps):
    """Without the marks that the checks before the first step may add."""
    printed = apply(wrap(kernels, "\n".join(steps))).stdout
    return printed.partition("\n  }\n")[0].replace("checked ", "")


def compute(text, kernel, folder, *flags):
    """On small integers, whose sums are exact in any order."""
    run("tir-compile", "-", *flags, "-o", folder / "f.so", text=text)
    random, inputs = np.random.default_rng(0), []
    signature = kernel[kernel.index("tir.func") :].partition("out %")[0]
    for name, sizes, bits in re.findall(r"%(\w+): buffer<\[(.*?)\], f(\d+)", signature):
        shape = [int(size) if size.isdigit() else SIZE for size in sizes.split(", ")]
        np.save(folder / f"{name}.npy", random.integers(-4, 5, shape).astype(f"float{bits}"))
        inputs.append(f"--input={folder}/{name}.npy")
    run("tir-run", folder / "f.so", *inputs, f"--output={folder}/result.npy")
    return np.load(folder / "result.npy")


def check_case(case):
    named = re.findall(r"@\w+", case.partition("\n")[0])
    used = [next(text for text in FUNCTIONS if f" {name}(" in text) for name in named]
    steps = [line for line in case.splitlines()[1:] if line and not line.startswith("//")]
    kernels = "\n".join(used)
    for old, new in re.findall(r"`(.*?)` is `(.*?)`", case.partition("\n")[0]):
        assert old in kernels, old
        kernels = kernels.replace(old, new)
    text = wrap(kernels, "\n".join(steps))
    done = apply(text, check=False)
    print(done.stdout, *re.findall(r"(?:error|note): .*", done.stderr), sep="\n")
    if done.returncode == 0:
        with tempfile.TemporaryDirectory() as name:
            expected = compute(text, kernels, Path(name), "--reference")
            for flags in [[], *([f"--target={target}"] for target in sys.argv[2:])]:
                actual = compute(text, kernels, Path(name), *flags)
                allowed = 1e-5 if "math.exp" in kernels else 0
                np.testing.assert_allclose(actual, expected, rtol=0, atol=allowed, strict=True)
    elif "is refused" in done.stderr:
        places = set(re.findall(r"<stdin>:(\d+):\d+: (?:error|note)", done.stderr))
        message = re.search("is refused.*", done.stderr)[0]
        assert len(places) > 1 or not re.search(r'block "|loop (?!is )\w', message), done.stderr
        tolerant = [*steps[:-1], TOLERATE, "^bb0(%all: !transform.any_op):", steps[-1], "}"]
        assert get_kernel_after(kernels, tolerant) == get_kernel_after(kernels, steps[:-1])


for case in Path(sys.argv[1]).read_text().split("// -----")[1:]:
    check_case(case)
