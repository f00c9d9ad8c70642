// RUN: tir-opt %s --tir-set-target="target=cpu -mcpu=skylake-avx512" --tir-plan-memory \
// RUN:   --tir-to-upstream | FileCheck %s --check-prefixes=CHECK,MASKS
// RUN: tir-opt %s --tir-set-target="target=cpu -mcpu=x86-64" --tir-plan-memory \
// RUN:   --tir-to-upstream | FileCheck %s --check-prefix=PIECES

// The accumulators cross both loops, and each operand is loaded once.
// CHECK-LABEL: func.func @tir_entry0_tile
// CHECK-COUNT-4: vector.load %arg2
// CHECK:      scf.for {{.*}} -> (vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>)
// CHECK:        scf.for {{.*}} -> (vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>)
// CHECK:          memref.load %arg0
// CHECK:          %[[LEFT:.*]] = vector.load %arg1
// CHECK:          math.fma %{{.*}}, %[[LEFT]],
// CHECK-NOT:      memref.load
// CHECK:          %[[RIGHT:.*]] = vector.load %arg1
// CHECK:          math.fma %{{.*}}, %[[RIGHT]],
// CHECK:          memref.load %arg0
// CHECK-NOT:      load
// CHECK:          math.fma %{{.*}}, %[[LEFT]],
// CHECK-NOT:      load
// CHECK:          math.fma %{{.*}}, %[[RIGHT]],
// CHECK-NEXT:     scf.yield
// CHECK-COUNT-4: vector.store
tir.func @tile(%a: buffer<[2, 15], f32>, %b: buffer<[15, 16], f32>, out %c: buffer<[2, 16], f32>) {
  tir.for k0 < 3 {
    tir.for k1 < 5 {
      tir.block "C" spatial(i < 2, j < 16) reduce(k0 * 5 + k1 <= k < k0 * 5 + k1 + 1) vector(j, 8) add into %c[i, j] : buffer<[2, 16], f32> {
        %x = tir.load %a[i, k] : buffer<[2, 15], f32>
        %y = tir.load %b[k, j] : buffer<[15, 16], f32>
        %p = arith.mulf %x, %y : f32
        tir.yield %p : f32
      }
    }
  }
}

// CHECK-LABEL: func.func @tir_entry1_tails
// A narrower vector needs no mask.
// CHECK: vector.store {{.*}} vector<8xf32>
// CHECK: vector.store {{.*}} vector<2xf32>
// MASKS: vector.maskedload {{.*}} vector<8xf32>
// MASKS: vector.maskedstore {{.*}} vector<8xf32>
// On the stack, whole vectors are merged.
// CHECK: %[[OLD:.*]] = vector.load %alloca
// CHECK: %[[NEW:.*]] = arith.select %{{.*}}, %{{.*}}, %[[OLD]]
// CHECK: vector.store %[[NEW]], %alloca
// PIECES-LABEL: func.func @tir_entry1_tails
// PIECES-NOT: masked
// PIECES: vector.load {{.*}} vector<7xf32>
// PIECES: vector.store {{.*}} vector<7xf32>
tir.func @tails(%x: buffer<[7], f32>, %one: f32, out %y: buffer<[10], f32>) {
  tir.block "ten" spatial(i < 10) vector(i, 8) into %y[i] : buffer<[10], f32> {
    tir.yield %one : f32
  }
  tir.block "seven" spatial(i < 7) vector(i, 8) into %y[i] : buffer<[10], f32> {
    %v = tir.load %x[i] : buffer<[7], f32>
    tir.yield %v : f32
  }
  %t = tir.alloc : buffer<[7], f32>
  tir.block "stack" spatial(i < 7) vector(i, 8) into %t[i] : buffer<[7], f32> {
    tir.yield %one : f32
  }
}

// CHECK-LABEL: func.func @tir_entry2_dynamic
// CHECK:      scf.for
// CHECK:        vector.store
// CHECK:      scf.if
// CHECK:        vector.maskedstore
// CHECK-NOT:  scf.for
// CHECK-COUNT-2: vector.maskedstore
// CHECK-NOT:  store
tir.func @dynamic(%one: f32, out %y: buffer<[n], f32>) sizes(n) {
  tir.block "unbounded" spatial(i < n) vector(i, 8) into %y[i] : buffer<[n], f32> {
    tir.yield %one : f32
  }
  tir.block "bounded" spatial(i < min(n, 16)) vector(i, 8) into %y[i] : buffer<[n], f32> {
    tir.yield %one : f32
  }
}

// CHECK-LABEL: func.func @tir_entry3_strides
// CHECK:      vector.shuffle {{.*}} [3, 2, 1, 0]
// CHECK:      vector.shuffle {{.*}} [0, 2, 5, 7]
// CHECK-COUNT-4: memref.load
// CHECK-NEXT: vector.from_elements
// CHECK:      %[[MASK:.*]] = arith.cmpi sge, {{.*}} : vector<4xi32>
// CHECK:      %[[GATHERED:.*]] = vector.gather {{.*}}, %[[MASK]],
// CHECK:      arith.select %[[MASK]], %[[GATHERED]],
tir.func @strides(%x: buffer<[20], f32>, out %y: buffer<[4], f32>) sizes(n) {
  tir.block "read" spatial(i < 4) vector(i, 4) into %y[i] : buffer<[4], f32> {
    %a = tir.load %x[3 - i] : buffer<[20], f32>
    %b = tir.load %x[i * 2] : buffer<[20], f32>
    %c = tir.load %x[i * 5] : buffer<[20], f32>
    %d = tir.if i < n -> f32 {
      %e = tir.load %x[i * 3] : buffer<[20], f32>
      tir.yield %e : f32
    } else {
      tir.yield %a : f32
    }
    tir.yield %d : f32
  }
}

// Inactive lanes keep the identity, and the lanes are combined once, after the loop.
// CHECK-LABEL: func.func @tir_entry4_along_the_lanes
// CHECK: %[[IDENTITY:.*]] = arith.constant dense<0xFF800000> : vector<4xf32>
// CHECK: %[[ALL:.*]] = scf.for {{.*}} iter_args(%[[SO_FAR:.*]] = %[[IDENTITY]])
// CHECK:   %[[NEXT:.*]] = arith.maximumf %[[SO_FAR]]
// CHECK:   arith.select %{{.*}}, %[[NEXT]], %[[SO_FAR]]
// CHECK: vector.shuffle %[[ALL]], %[[ALL]] [0, 1]
// CHECK: memref.store
tir.func @along_the_lanes(%x: buffer<[9, 3], f32>, out %y: buffer<[], f32>) {
  tir.for i < 9 {
    tir.block "max" reduce(k < 3) vector(k, 4) max into %y[] : buffer<[], f32> {
      %v = tir.load %x[i, k] : buffer<[9, 3], f32>
      tir.yield %v : f32
    }
  }
}

// CHECK-LABEL: func.func @tir_entry5_long
// CHECK: scf.for %{{.*}} to %c100
// CHECK:   scf.for %{{.*}} to %c1000
// CHECK:     vector.store
// CHECK-NOT: store
tir.func @long(%one: f32, out %y: buffer<[100, 8000], f32>) {
  tir.block "fill" spatial(i < 100, j < 8000) vector(j, 8) into %y[i, j] : buffer<[100, 8000], f32> {
    tir.yield %one : f32
  }
}
