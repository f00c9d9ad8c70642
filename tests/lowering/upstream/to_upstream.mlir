// RUN: tir-opt %s --tir-to-upstream -o %t.once.mlir
// RUN: FileCheck %s < %t.once.mlir
// RUN: tir-opt %t.once.mlir --tir-specialize-tails --tir-to-upstream -o %t.twice.mlir
// RUN: diff %t.once.mlir %t.twice.mlir

// Equal constants are stored once, each at a multiple of 64.
// CHECK:      constants = [{bytes = 8 : i64, offset = 0 : i64, type = f32, value = dense<[1.{{[^}]*}}},
// CHECK-SAME:   {bytes = 8 : i64, offset = 64 : i64, type = f32, value = dense<[3.{{[^}]*}}}]
// CHECK-SAME: entry = "tir_entry0_memcpy"
// CHECK-SAME: inputs = [{kind = "tensor", name = "in:0", shape = #tir.exprs<[n * 4]>, type = f32},
// CHECK-SAME:   {kind = "scalar", name = "by", {{[^}]*}}}, {kind = "size", name = "n", {{[^}]*}}type = i64}]
// CHECK-SAME: kernel_calls = [{name = "scale/1", source = "conv, relu", work = {{[^}]*}}},
// CHECK-SAME:   {name = "scale/1", source = "to_upstream.mlir:{{[0-9]+}}", work = {{[^}]*}}}]
// CHECK-SAME: name = "memcpy"
// CHECK-SAME: workspace = #tir.expr<n * 64 + 128>
// A function without calls is its own kernel, and a layout shows as its physical shape.
// CHECK-SAME: kernel_calls = [{name = "blocked"
// CHECK-SAME: shape = #tir.exprs<[2, 3, 16]>
// CHECK: memref.global "private" constant @tir_weights : memref<72xi8>
// CHECK-NOT: unused

tir.func private @unused(out %y: buffer<[1], f32>) workspace(0) scratch(0) {}

// CHECK-LABEL: func.func private @tir_kernel0_scale_1(
// CHECK-SAME: memref<0xf32> {llvm.noalias}, %{{.*}}: memref<0xf32> {llvm.noalias}, %{{.*}}: f32,
// CHECK-SAME: memref<0xf32> {llvm.noalias}, %{{.*}}: index, %{{.*}}: memref<0xi8> {llvm.noalias})
// CHECK-NOT: tir_on_kernel
tir.func private @"scale/1"(%x: buffer<[m], f32>, %w: buffer<[2], f32>, %by: f32, out %y: buffer<[m], f32>) workspace(64) scratch(0) {}

// CHECK-LABEL: func.func @tir_entry0_memcpy(
// CHECK-SAME: %[[N:[a-z0-9]+]]: index, %[[WORKSPACE:[a-z0-9]+]]: memref<0xi8>
// CHECK: cf.assert %{{.*}}, "to_upstream.mlir:{{[0-9]+}}: n is too large"
// CHECK: %[[T:.*]] = memref.view %[[WORKSPACE]][%c64
// CHECK: %[[M:.*]] = arith.muli %[[N]], %c4
// CHECK: call @tir_on_kernel(%c0_i64)
// CHECK-NEXT: call @tir_kernel0_scale_1(%{{.*}}, %[[T]], %[[M]], %[[WORKSPACE]])
// CHECK: %[[PART:.*]] = memref.view %[[WORKSPACE]]{{.*}} to memref<0xi8>
// CHECK: call @tir_on_kernel(%c1_i64)
// CHECK-NEXT: call @tir_kernel0_scale_1(%[[T]], %{{.*}}, %[[M]], %[[PART]])
tir.func @memcpy(%x "in:0": buffer<[n * 4], f32>, %by: f32, out %y: buffer<[n * 4], f32>) sizes(n) workspace(n * 64 + 128) scratch(0) {
  tir.assert n < 100, "n is too large"
  %a = tir.constant buffer<[2], f32> = dense<[1.0, 2.0]>
  %b = tir.constant buffer<[2], f32> = dense<[3.0, 4.0]>
  %t = tir.alloc in workspace at 64 : buffer<[n * 4], f32>
  tir.call @"scale/1"(%x, %a, %by) into(%t) at 0 : buffer<[n * 4], f32>, buffer<[2], f32>, f32 -> buffer<[n * 4], f32> loc(fused["conv", "relu"])
  tir.call @"scale/1"(%t, %b, %by) into(%y) at n * 64 + 64 : buffer<[n * 4], f32>, buffer<[2], f32>, f32 -> buffer<[n * 4], f32>
}

tir.func @blocked(out %y: buffer<[20, 3], f32, [d0 floordiv 16, d1, d0 mod 16]>) workspace(0) scratch(0) {
  %a = tir.constant buffer<[2], f32> = dense<[1.0, 2.0]>
  tir.block "copy" into %y[0, 0] : buffer<[20, 3], f32, [d0 floordiv 16, d1, d0 mod 16]> {
    %v = tir.load %a[0] : buffer<[2], f32>
    tir.yield %v : f32
  }
}
