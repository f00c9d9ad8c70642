// RUN: tir-opt %s --split-input-file --verify-diagnostics --tir-set-target=target=opencl --tir-offload | FileCheck %s

// CHECK: spec = "cpu
// CHECK: relax.extern pure @opencl.0(tensor<[4], f32>) -> tensor<[4], f32>
// CHECK-LABEL: relax.func @split
// CHECK-NEXT: relax.call_extern pure @opencl.0(%x)
// CHECK-NEXT: relax.sin
// CHECK: module @tir.offloaded {{.*}}spec = "opencl
// CHECK: gpu.launch
// EXAMPLE tir-offload: --tir-set-target=target=opencl --tir-offload
relax.func @split(%x: tensor<[4], f32>) -> tensor<[4], f32> {
  %twice = relax.add %x, %x : tensor<[4], f32>, tensor<[4], f32>
  %y = relax.sin %twice {tir.placement = "host"} : tensor<[4], f32>
  relax.return %y : tensor<[4], f32>
}

// -----

// With nothing on the host, the module stays the device's.
// CHECK: spec = "opencl
// CHECK-LABEL: relax.func @whole
// CHECK-NOT: tir.placement
// CHECK-NOT: relax.call_extern
relax.func @whole(%x: tensor<[4], f32>) -> tensor<[4], f32> {
  %y = relax.sin %x {tir.placement = "device"} : tensor<[4], f32>
  relax.return %y : tensor<[4], f32>
}

// -----

// A run ends at an effect. No argument would tell the device n.
// CHECK-LABEL: relax.func @order
// CHECK-NEXT: relax.call_extern pure @opencl.0(%x)
// CHECK-NEXT: relax.print
// CHECK-NEXT: relax.reshape
// CHECK-NEXT: relax.abs
relax.func @order(%x: tensor<[n, 2], f32>) -> (tensor<[n, 2], f32>, tensor<[n * 2], f32>) {
  %a = relax.relu %x : tensor<[n, 2], f32>
  relax.print "x"(%x) : tensor<[n, 2], f32>
  %flat = relax.reshape %a to [n * 2] {tir.placement = "host"} : tensor<[n, 2], f32>
  // expected-warning @below {{'tir.placement' had no effect: only an operator whose sizes all stand alone}}
  %b = relax.abs %flat {tir.placement = "device"} : tensor<[n * 2], f32>
  relax.return %a, %b : tensor<[n, 2], f32>, tensor<[n * 2], f32>
}
