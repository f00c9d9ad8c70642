"""Tunes a product with MetaSchedule until it is ended, or times its best.

Usage: tvm_peer FOLDER M K N tune|time
"""

import importlib
import os
import sys

import numpy as np
import tvm
from tvm import te
from tvm.s_tir import meta_schedule


def main() -> None:
    folder, action = sys.argv[1], sys.argv[5]
    m, k, n = map(int, sys.argv[2:5])
    cores = len(os.sched_getaffinity(0))
    os.environ["TVM_NUM_THREADS"] = str(cores)
    processor = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": processor, "num-cores": cores})
    a, b = te.placeholder((m, k), name="a"), te.placeholder((k, n), name="b")
    depth = te.reduce_axis((0, k), name="k")
    c = te.compute((m, n), lambda i, j: te.sum(a[i, depth] * b[depth, j], axis=depth), name="c")
    function = te.create_prim_func([a, b, c])
    if action == "tune":
        # This import takes half a minute, which is not counted, and which builders are spared.
        importlib.import_module("tvm.s_tir.tensor_intrin")
        builder = meta_schedule.builder.LocalBuilder(
            max_workers=cores,
            f_build=lambda module, target, _: tvm.tirx.build(module, target=target),
        )
        print("ready", flush=True)
        # It records a batch only when all of it is measured, so the usual 64 would lose the last.
        options = {"num_trials_per_iter": 16, "num_tuning_cores": cores, "builder": builder}
        meta_schedule.tune_tir(function, target, folder, 10**6, **options)
        return

    database = meta_schedule.database.JSONDatabase(work_dir=folder)
    schedule = meta_schedule.tir_integration.compile_tir(database, function, target)
    library = tvm.tirx.build(schedule.mod if schedule else function, target=target)
    random = np.random.default_rng(0)
    arrays = [random.random(shape, np.float32) for shape in [(m, k), (k, n), (m, n)]]
    tensors = [tvm.runtime.tensor(array) for array in arrays]
    seconds = library.time_evaluator("main", tvm.cpu(), number=100, repeat=9)(*tensors).median
    np.testing.assert_allclose(tensors[2].numpy(), arrays[0] @ arrays[1], rtol=1e-4)
    print(len(database), seconds * 1e3)


if __name__ == "__main__":
    main()
