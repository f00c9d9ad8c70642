// Takes a softmax and the sums over its weights through its axis once.
// RUN: %simulated %python %S/run_steps.py %s cuda | FileCheck %s

// ----- @mean
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 8
// CHECK: tir.for k_1 < 3
// CHECK: tir.block "M.old"
// CHECK: tir.block "M" spatial(i < m) reduce(k_1 * 8 <= k < min(k_1 * 8 + 8, 20)) max
// CHECK: tir.block "M.shift"
// CHECK: tir.block "M.scale"
// CHECK: tir.block "W" {{.*}} : buffer<[m, 8], f32>
// CHECK: tir.block "Z.scale" {{.*}} mul into
// CHECK: tir.block "Z"
// CHECK: tir.block "T.scale" {{.*}} mul into
// CHECK: tir.block "T"
// CHECK: {{^    }}tir.block "C"

// ----- @mean
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 64
// CHECK: tir.for k_1 < 1

// ----- @mean
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 0
// CHECK: error: {{.*}}a tile size is from 1

// ----- @mean
%sum = transform.tir.find_block "Z"
%k = transform.tir.online_softmax %sum by 8
// CHECK: error: {{.*}}block "Z" must be the maximum of a softmax

// ----- @mean
// The weights are no longer read by sums alone.
%max = transform.tir.find_block "M"
%t = transform.tir.find_block "T"
transform.tir.cache_factor %t, 0
%k = transform.tir.online_softmax %max by 8
// CHECK: error: {{.*}}block "M" must be the maximum of a softmax

// ----- @mean: `%b[k] : buffer<[20], f32>` is `%z[i] : buffer<[m], f32>`
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 8
// CHECK: error: {{.*}}block "T" reads a sum that would not be finished

// ----- @mean: `%x, %v` is `%x, %x`
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 8
// CHECK: error: {{.*}}block "M" must be the maximum of a softmax

// ----- @mean: `0xFF800000` is `0.0`
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 8
// CHECK: error: {{.*}}block "M" must be the maximum of a softmax

// ----- @mean: `tir.block "T" ` is `tir.block "U" spatial(i < m) into %c[i] : buffer<[m], f32> { %u = tir.load %z[i] : buffer<[m], f32>  tir.yield %u : f32 }  tir.block "T" `
%max = transform.tir.find_block "M"
%k = transform.tir.online_softmax %max by 8
// CHECK: error: {{.*}}block "U" also uses the result of "Z"
