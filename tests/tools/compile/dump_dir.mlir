// Every stage that --dump-dir writes compiles again, from anywhere, to the right numbers.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; rng = np.random.default_rng(0); \
// RUN:   x, w = rng.integers(-4, 5, (5, 40)).astype('f4'), rng.integers(-4, 5, (40, 33)).astype('f4'); \
// RUN:   np.save('x', x); np.save('w', w); np.save('expected', np.maximum(x @ w, 0) + 0)"
// RUN: tir-opt %s --tir-bind-inputs=inputs=w=w.npy -o bound.mlir
// RUN: tir-compile bound.mlir --dump-dir=stages -o f.so
// RUN: mv stages moved && rm bound.mlir.weights

// RUN: ls moved | FileCheck %s
// CHECK: 00-input.mlir
// CHECK: 01-tir-set-target.mlir
// CHECK: -relax-legalize.mlir
// CHECK: -tir-to-upstream.mlir
// CHECK: -code.ll
// CHECK: -code.s

// RUN: %python -c "import glob, subprocess as s, numpy as np; [( \
// RUN:   s.check_call(['tir-compile', stage, '-o', 'again.so']), \
// RUN:   s.check_call(['tir-run', 'again.so', '--input=x.npy', '--output=y.npy']), \
// RUN:   np.testing.assert_array_equal(np.load('y.npy'), np.load('expected.npy'), stage) \
// RUN:   ) for stage in sorted(glob.glob('moved/*.mlir'))]"

relax.func @main(%x: tensor<[n, 40], f32>, %w: tensor<[40, 33], f32>) -> tensor<[n, 33], f32> {
  %p = relax.matmul %x, %w : tensor<[n, 40], f32>, tensor<[40, 33], f32>
  %y = relax.relu %p : tensor<[n, 33], f32>
  relax.return %y : tensor<[n, 33], f32>
}
