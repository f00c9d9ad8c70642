// RUN: tir-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: relax.return %x
relax.func @identities(%x: tensor<[n, 3], f32>) -> tensor<[n, 3], f32> {
  %0 = relax.reshape %x to [n, 3] : tensor<[n, 3], f32>
  %1 = relax.transpose %0 axes [0, -1] : tensor<[n, 3], f32>
  %2 = relax.cast %1 to f32 : tensor<[n, 3], f32>
  %3 = relax.broadcast_to %2 to [n, 3] : tensor<[n, 3], f32>
  %4 = relax.concat %3 axis 0 : tensor<[n, 3], f32>
  %5 = relax.slice %4 begins [0, 0] sizes [n, 3] steps [1, 1] : tensor<[n, 3], f32>
  %6 = relax.pad %5 before [0, 0] after [0, 0] value(1.0) : tensor<[n, 3], f32>
  relax.return %6 : tensor<[n, 3], f32>
}

// CHECK-LABEL: @same_type_is_no_identity
// CHECK-NEXT: relax.transpose
// CHECK-NEXT: relax.slice
// CHECK-NEXT: relax.pad
// CHECK-NEXT: relax.cast
// CHECK-NEXT: relax.cast
relax.func @same_type_is_no_identity(%x: tensor<[3, 3], f32>) -> tensor<[3, 3], f32> {
  %0 = relax.transpose %x axes [1, 0] : tensor<[3, 3], f32>
  %1 = relax.slice %0 begins [2, 0] sizes [3, 3] steps [-1, 1] : tensor<[3, 3], f32>
  %2 = relax.pad %1 before [1, 0] after [-1, 0] value(0.0) : tensor<[3, 3], f32>
  %3 = relax.cast %2 to i8 : tensor<[3, 3], f32>
  %4 = relax.cast %3 to f32 : tensor<[3, 3], i8>
  relax.return %4 : tensor<[3, 3], f32>
}

// CHECK-LABEL: @reshapes
// CHECK-NEXT: relax.reshape %x to [2, n * 3]
// CHECK-NEXT: relax.return
relax.func @reshapes(%x: tensor<[n, 6], f32>) -> tensor<[2, n * 3], f32> {
  %0 = relax.reshape %x to [n * 6] : tensor<[n, 6], f32>
  %1 = relax.reshape %0 to [2, n * 3] : tensor<[n * 6], f32>
  relax.return %1 : tensor<[2, n * 3], f32>
}

// CHECK-LABEL: @checked_reshape_stays
// CHECK-NEXT: relax.reshape %x to [6]
relax.func @checked_reshape_stays(%x: tensor<[n], f32>) -> tensor<[n], f32> {
  %0 = relax.reshape %x to [6] : tensor<[n], f32>
  %1 = relax.reshape %0 to [n] : tensor<[6], f32>
  relax.return %1 : tensor<[n], f32>
}

// CHECK-LABEL: @transposes
// CHECK-NEXT: relax.transpose %x axes [2, 1, 0]
// CHECK-NEXT: relax.return
relax.func @transposes(%x: tensor<[2, 3, 4], f32>) -> tensor<[4, 3, 2], f32> {
  %0 = relax.transpose %x axes [1, 2, 0] : tensor<[2, 3, 4], f32>
  %1 = relax.transpose %0 axes [1, 0, -1] : tensor<[3, 4, 2], f32>
  relax.return %1 : tensor<[4, 3, 2], f32>
}

// CHECK-LABEL: @needless_results
// CHECK-NEXT: %[[Y:.*]] = relax.dataflow -> tensor<[n], f32> {
// CHECK-NEXT: %[[USED:.*]] = relax.relu
// CHECK-NEXT: relax.output %[[USED]] :
// CHECK: relax.return %[[Y]], %[[Y]], %x :
relax.func @needless_results(%x: tensor<[n], f32>) -> (tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>) {
  %y:4 = relax.dataflow -> tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32> {
    %unused = relax.exp %x : tensor<[n], f32>
    %used = relax.relu %x : tensor<[n], f32>
    relax.output %unused, %used, %used, %x : tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>
  }
  relax.return %y#1, %y#2, %y#3 : tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>
}

// CHECK-LABEL: @empty_region
// CHECK-NEXT: relax.return %x
relax.func @empty_region(%x: tensor<[n], f32>) -> tensor<[n], f32> {
  %y = relax.dataflow -> tensor<[n], f32> {
    relax.output %x : tensor<[n], f32>
  }
  relax.return %y : tensor<[n], f32>
}
