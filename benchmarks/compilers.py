"""Compiles and times a model with TVM or IREE: untuned, for this processor and the inputs' sizes.

Usage: compilers NAME FOLDER compile | compilers NAME FOLDER run THREADS RUNS
FOLDER holds fixed.onnx and inputs.npz, and gets outputs.npz.
Without arguments it prints the versions.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx

Feed = dict[str, Any]

# IREE's layer norms need more than its default.
IREE_STACK_BYTES = 1 << 20


def compile_tvm(model: onnx.ModelProto, folder: Path) -> None:
    import tvm
    from tvm.relax.frontend.onnx import from_onnx

    processor = tvm.target.codegen.llvm_get_system_cpu()
    cores = len(os.sched_getaffinity(0))
    target = tvm.target.Target({"kind": "llvm", "mcpu": processor, "num-cores": cores})
    module = tvm.relax.transform.DecomposeOpsForInference()(from_onnx(model))
    with tvm.transform.PassContext(opt_level=3):
        built = tvm.compile(module, target, relax_pipeline=tvm.relax.get_default_pipeline(target))
    built.export_library(str(folder / "tvm.so"))


def load_tvm(folder: Path, feed: Feed, threads: int) -> Callable[[], list[Any]]:
    os.environ["TVM_NUM_THREADS"] = str(threads)
    import tvm

    machine = tvm.relax.VirtualMachine(tvm.runtime.load_module(str(folder / "tvm.so")), tvm.cpu())
    inputs = [tvm.runtime.tensor(value) for value in feed.values()]

    def call() -> list[Any]:
        results = machine["main"](*inputs)
        return [results] if isinstance(results, tvm.runtime.Tensor) else list(results)

    return call


def compile_iree(model: onnx.ModelProto, folder: Path) -> None:
    tools = Path(sys.executable).parent
    # Its documentation asks for at least this version of the operators.
    upgrade = ["--opset-version=17"] if model.opset_import[0].version < 17 else []
    source, imported = folder / "fixed.onnx", folder / "iree.mlir"
    subprocess.run([tools / "iree-import-onnx", source, *upgrade, "-o", imported], check=True)
    flags = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
        "--iree-opt-level=O3",
        "--iree-opt-data-tiling",
        f"--iree-llvmcpu-stack-allocation-limit={IREE_STACK_BYTES}",
        # Together these make its convolutions about 15 times faster.
        "--iree-global-opt-use-im2col-for-convs",
        "--iree-preprocessing-pass-pipeline="
        "builtin.module(util.func(iree-preprocessing-convert-conv-to-channels-last))",
    ]
    subprocess.run(
        [tools / "iree-compile", imported, *flags, "-o", folder / "iree.vmfb"], check=True
    )


def load_iree(folder: Path, feed: Feed, threads: int) -> Callable[[], list[Any]]:
    import iree.runtime

    iree.runtime.flags.parse_flags(
        f"--task_topology_group_count={threads}", f"--task_worker_stack_size={2 * IREE_STACK_BYTES}"
    )
    driver = "local-task" if threads > 1 else "local-sync"
    module = iree.runtime.load_vm_flatbuffer_file(str(folder / "iree.vmfb"), driver=driver)
    function = module[module.vm_module.function_names[0].removesuffix("$async")]
    device = iree.runtime.get_device(driver)
    inputs = [iree.runtime.asdevicearray(device, value) for value in feed.values()]

    def call() -> list[Any]:
        results = function(*inputs)
        return list(results) if isinstance(results, tuple | list) else [results]

    return call


COMPILERS = {"TVM": (compile_tvm, load_tvm), "IREE": (compile_iree, load_iree)}


def main() -> None:
    if len(sys.argv) == 1:
        print(f"TVM {version('apache-tvm')}\nIREE {version('iree-base-compiler')}")
        return
    name, place, action, *arguments = sys.argv[1:]
    build, load = COMPILERS[name]
    folder = Path(place)
    if action == "compile":
        build(onnx.load(folder / "fixed.onnx"), folder)
        return

    threads, runs = map(int, arguments)
    call = load(folder, dict(np.load(folder / "inputs.npz")), threads)
    times: list[float] = []
    # A call that takes seconds needs neither warm-up nor repeating.
    while len(times) < 2 * runs and sum(times) < 3:
        start = time.perf_counter()
        results = call()
        times.append(time.perf_counter() - start)
    arrays = [x.numpy() if name == "TVM" else x.to_host() for x in results]
    np.savez(folder / "outputs.npz", *arrays)
    print(1000 * statistics.median(times[len(times) // 2 :]))


if __name__ == "__main__":
    main()
