// Loops that are bound to threads may have fewer iterations in a partial tile.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: sed 's/\bm\b/70/g; s/\bl\b/37/g; s/\bn\b/131/g' dynamic.mlir > ragged.mlir
// DEFINE: %{oclgrind} = oclgrind --data-races tir-run --kernel-cache=none

// RUN: tir-opt dynamic.mlir --tir-apply-schedule=file=schedule.mlir | FileCheck %s
// CHECK: tir.for parallel {{.*}} < min({{.*}}m{{.*}}"thread.y"
// CHECK-NEXT: tir.for parallel {{.*}} < min({{.*}}n{{.*}}"thread.x"

// RUN: tir-compile ragged.mlir --schedule=schedule.mlir --target=cuda -o a.so
// RUN: %simulated %python judge.py 70,37,131 tir-run
// RUN: tir-compile dynamic.mlir --schedule=schedule.mlir --target=cuda -o a.so
// RUN: %simulated %python judge.py 0,3,3/3,0,3/1,1,1/64,16,64/70,37,131 tir-run
// RUN: tir-compile dynamic.mlir --schedule=schedule.mlir --target=opencl -o a.so
// RUN: %python judge.py 67,19,9 %{oclgrind}

//--- dynamic.mlir
tir.func @matmul(%a: buffer<[m, l], f32>, %b: buffer<[l, n], f32>, out %c: buffer<[m, n], f32>) {
  tir.block "C.init" spatial(i < m, j < n) into %c[i, j] : buffer<[m, n], f32> {
    %zero = arith.constant 0.0 : f32
    tir.yield %zero : f32
  }
  tir.block "C" spatial(i < m, j < n) reduce(k < l) add into %c[i, j] : buffer<[m, n], f32> {
    %x = tir.load %a[i, k] : buffer<[m, l], f32>
    %y = tir.load %b[k, j] : buffer<[l, n], f32>
    %p = arith.mulf %x, %y : f32
    tir.yield %p : f32
  }
}

//--- schedule.mlir
// A group of 16 x 16 threads has a tile of 64 x 64, and each thread 4 x 4 of that.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @over_threads(%outer: !transform.any_op {transform.readonly},
                                         %inner: !transform.any_op {transform.readonly}) {
    transform.tir.bind %outer to "thread.y"
    transform.tir.bind %inner to "thread.x"
    transform.yield
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %product = transform.tir.find_block "C"
    %fill = transform.tir.find_block "C.init"
    %rows, %columns, %step, %product_i, %product_j =
        transform.tir.tile %product [i by 64, j by 64, k by 16, i by 4, j by 4]
    transform.tir.compute_at %fill, %columns
    %store = transform.tir.cache_write %product at %columns
    %left = transform.tir.cache_read %product of "a" at %step
    %right = transform.tir.cache_read %product of "b" at %step
    %fill_i, %fill_j = transform.tir.tile %fill [i by 4, j by 4]
    %store_i, %store_j = transform.tir.tile %store [i by 4, j by 4]
    %left_i, %left_k = transform.tir.tile %left [i by 4, k by 1]
    %right_k, %right_j = transform.tir.tile %right [k by 1, j by 4]
    transform.tir.bind %rows to "block.y"
    transform.tir.bind %columns to "block.x"
    transform.include @over_threads failures(propagate) (%product_i, %product_j) : (!transform.any_op, !transform.any_op) -> ()
    transform.include @over_threads failures(propagate) (%fill_i, %fill_j) : (!transform.any_op, !transform.any_op) -> ()
    transform.include @over_threads failures(propagate) (%store_i, %store_j) : (!transform.any_op, !transform.any_op) -> ()
    transform.include @over_threads failures(propagate) (%left_i, %left_k) : (!transform.any_op, !transform.any_op) -> ()
    transform.include @over_threads failures(propagate) (%right_k, %right_j) : (!transform.any_op, !transform.any_op) -> ()
    transform.yield
  }
}

//--- judge.py
import subprocess
import sys

import numpy as np

for sizes in sys.argv[1].split("/"):
    m, l, n = map(int, sizes.split(","))
    a, b = (np.random.default_rng(0).integers(-4, 5, x).astype("f4") for x in [(m, l), (l, n)])
    np.save("a.npy", a)
    np.save("b.npy", b)
    command = [*sys.argv[2:], "a.so", "--input=a.npy", "--input=b.npy", "--output=c.npy"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    np.testing.assert_array_equal(np.load("c.npy"), a @ b)
