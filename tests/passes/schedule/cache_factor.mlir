// Makes a product read a factor from a matrix.
// RUN: %python %S/run_steps.py %s | FileCheck %s

// ----- @matmul
%c = transform.tir.find_block "C"
%i, %j, %k = transform.tir.tile %c [i by 4, j by 8, k by 5]
transform.tir.cache_factor %c, 1
// CHECK: tir.for k_1
// CHECK-NEXT: %[[B:.*]] = tir.alloc origin [k_1 * 5, j_1 * 8] : buffer<[5, 8], f32>
// CHECK-NEXT: tir.block "C.factor" {{.*}} into %[[B]][k, j]
// CHECK: tir.block "C"
// CHECK: tir.load %[[B]][k, j]

// ----- @windows
// The windows of a convolution become the rows of a matrix.
%c = transform.tir.find_block "C"
transform.tir.reindex %c [r, s]
transform.tir.reindex %c [y, x]
%n = transform.tir.tile %c [n by 1]
transform.tir.cache_factor %c, 0
// CHECK: tir.block "C.factor" spatial(s < 6, x < 25) into %{{.*}}[s, x] : buffer<[6, 25], f32>
// CHECK-NEXT: tir.load %a[n_1,

// ----- @halves
// A factor is cached before it is widened.
%c = transform.tir.find_block "C"
transform.tir.cache_factor %c, 0
// CHECK: tir.block "C.factor" {{.*}} : buffer<[m, 40], f16>
// CHECK: tir.block "C.init"

// ----- @matmul
%c = transform.tir.find_block "C"
transform.tir.cache_factor %c, 2
// CHECK: error: {{.*}}a product has the factors 0 and 1

// ----- @chain
%c = transform.tir.find_block "C"
transform.tir.cache_factor %c, 0
// CHECK: error: {{.*}}block "C" is no sum of products

// ----- @products
%c = transform.tir.find_block "constant"
transform.tir.cache_factor %c, 1
// CHECK: error: {{.*}}that factor of block "constant" reads no buffer

// ----- @products
%c = transform.tir.find_block "own"
transform.tir.cache_factor %c, 0
// CHECK: error: {{.*}}block "own" also writes 'c'

// ----- @products
%c = transform.tir.find_block "gathered"
transform.tir.cache_factor %c, 1
// CHECK: error: {{.*}}the factor may fail, and 'i' may be empty
