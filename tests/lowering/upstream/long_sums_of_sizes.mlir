// A long sum of sizes is computed once, and not by each thread.
// RUN: tir-opt %s --tir-plan-memory --tir-to-upstream | FileCheck %s

// CHECK: %[[OFFSET:.*]] = scf.execute_region
// CHECK-COUNT-8: arith.addi
// CHECK-NEXT: scf.yield
// CHECK: scf.parallel
// CHECK: %[[INDEX:.*]] = arith.addi %[[OFFSET]],
// CHECK-NOT: arith.addi
// CHECK: memref.store {{.*}}[%[[INDEX]]]
tir.func @last_part(%x: buffer<[n], f32>, out %y: buffer<[a + b + c + d + e + f + g + h + k + n], f32>)
    sizes(a, b, c, d, e, f, g, h, k) {
  tir.for parallel t < n {
    tir.block "copy" spatial(t <= i < t + 1) into %y[i + a + b + c + d + e + f + g + h + k]
        : buffer<[a + b + c + d + e + f + g + h + k + n], f32> {
      %element = tir.load %x[i] : buffer<[n], f32>
      tir.yield %element : f32
    }
  }
}
