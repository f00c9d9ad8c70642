// `tir.proved` switches no check off.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %python -c "import numpy as np; np.save('x.npy', np.ones(5, 'f4'))"

// RUN: not tir-compile race.mlir --target=cuda -o a.so 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: sed 's/, tir.proved = true//' race.mlir | not tir-compile - --target=cuda -o a.so 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: block "y" writes at [i] and also uses [7 - i] of that buffer

// RUN: tir-compile shared.mlir --target=cuda -o a.so 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: sed 's/, tir.proved = true//' shared.mlir | tir-compile - --target=cuda -o a.so 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: warning: loop g runs in series: its iterations might share elements of 'y'

// DEFINE: %{fails} = --target=cuda -o a.so && %simulated not tir-run a.so --input=x.npy 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: tir-compile bounds.mlir %{fails}
// RUN: sed 's/, tir.proved = true//' bounds.mlir | tir-compile - %{fails}
// BOUNDS: error: {{.*}}block "y" reads 'x' from 0 to 7 in dimension 0, which runs from 0 to 4

// Release 0.1.0 wrote this file with `tir-opt --tir-pipeline='target=cuda -shuffles=true -async-copies=true -tensor-cores=true'`.
// RUN: tir-opt %S/scheduled_0.1.0.mlirbc | FileCheck %s --check-prefix=OLD
// OLD-DAG: tir.proved
// OLD-DAG: "async_copy"
// OLD-DAG: "matrix"
// OLD-DAG: "shuffle"
// RUN: tir-compile %S/scheduled_0.1.0.mlirbc -o a.so
// RUN: %simulated %python judge.py

//--- race.mlir
tir.func @race(%x: buffer<[8], f32>, out %y: buffer<[8], f32>) {
  tir.for parallel g < 1 attributes {tir.bind = "block.x", tir.proved = true} {
    tir.block "y" spatial(i < 8) into %y[i] : buffer<[8], f32> {
      %0 = tir.load %y[7 - i] : buffer<[8], f32>
      tir.yield %0 : f32
    }
  }
}

//--- shared.mlir
tir.func @shared(%x: buffer<[8], f32>, out %y: buffer<[1], f32>) {
  tir.for parallel g < 8 attributes {tir.bind = "block.x", tir.proved = true} {
    tir.block "y" into %y[0] : buffer<[1], f32> {
      %0 = tir.load %x[g] : buffer<[8], f32>
      tir.yield %0 : f32
    }
  }
}

//--- bounds.mlir
tir.func @bounds(%x: buffer<[n], f32>, out %y: buffer<[8], f32>) {
  tir.for parallel g < 8 attributes {tir.bind = "block.x", tir.proved = true} {
    tir.block "y" into %y[g] : buffer<[8], f32> {
      %0 = tir.load %x[g] : buffer<[n], f32>
      tir.yield %0 : f32
    }
  }
}

//--- judge.py
import subprocess

import numpy as np

random = np.random.default_rng(0)
a, b = (random.integers(-2, 3, shape).astype("f2") / 4 for shape in [(37, 72), (72, 40)])
np.save("a.npy", a)
np.save("b.npy", b)
subprocess.run(["tir-run", "a.so", "--input=a.npy", "--input=b.npy", "--output=c.npy"], check=True)
weights = np.exp(a.astype("f8") @ b)
np.testing.assert_allclose(np.load("c.npy"), weights / weights.sum(1, keepdims=True), rtol=2e-3)
