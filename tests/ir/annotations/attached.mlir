// A plugin's key, and errors that arrive from a pass: through `set`, or behind its back.
// DEFINE: %{opt} = tir-opt %s --plugin=%root/tests/plugins/libtest.so
// RUN: %{opt} --test-prefetch --tir-warn-unused-annotations 2>&1 | FileCheck %s --implicit-check-not=test.prefetch
// RUN: not %{opt} --tir-annotate='key=test.prefetch value={distance = 5} loop=j' --test-prefetch 2>&1 | FileCheck %s --check-prefix=SET
// RUN: not %{opt} --test-prefetch=unchecked 2>&1 | FileCheck %s --check-prefix=UNCHECKED
// RUN: not tir-opt %s 2>&1 | FileCheck %s --check-prefix=UNLOADED

tir.func @f(%x: f32, out %c: buffer<[8], f32>) {
  // UNLOADED: error: unknown annotation 'test.prefetch' on loop "j"
  // UNLOADED: note: {{.*}}a plugin's keys need --plugin=FILE
  tir.for j < 2 attributes {test.prefetch = {distance = 2, weight = 0.5}} {
    // CHECK: warning: annotation 'tir.unroll' on block "C" had no effect
    // SET: attached.mlir:[[@LINE+2]]:5: error: annotation 'tir.unroll' on block "C" must be an integer from 1 to 64, but is the integer 80
    // UNCHECKED: attached.mlir:[[@LINE+1]]:5: error: annotation 'tir.unroll' on block "C" must be an integer, but is the string "2"
    tir.block "C" spatial(i < 8) into %c[i] : buffer<[8], f32> {
      tir.yield %x : f32
    }
  }
}
