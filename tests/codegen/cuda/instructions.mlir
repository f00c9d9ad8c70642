// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %python inputs.py
// DEFINE: %{run} = %simulated tir-run a.so --input=a.npy --input=b.npy --output=c.npy
// DEFINE: %{judge} = %python -c "import numpy as np; a, b, c = (np.load(x + '.npy') for x in 'abc'); assert (a @ b == c).all()"

// The lowering names no vendor's ops.
// RUN: tir-opt product.mlir --tir-pipeline=target=cuda --tir-insert-barriers --tir-to-upstream -o lowered.mlir
// RUN: FileCheck %s --input-file=lowered.mlir --implicit-check-not=nvvm. --implicit-check-not=nvgpu.
// CHECK: gpu.launch
// CHECK: call @tir_gpu_copy_async.
// CHECK: call @tir_gpu_await_copies.
// CHECK: gpu.barrier
// CHECK: call @tir_gpu_load_matrix.
// CHECK: call @tir_gpu_multiply_matrices.

// RUN: tir-compile lowered.mlir --dump-dir=new -o a.so && %{run} && %{judge}
// RUN: cat new/*.ptx | FileCheck %s --check-prefix=PTX
// PTX: cp.async.cg.shared.global
// PTX: cp.async.wait_group
// PTX: ldmatrix.sync.aligned.m8n8
// PTX: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32

// Release 0.1.0 lowered the same product to ops of nvgpu and nvvm.
// RUN: rm c.npy && tir-compile %S/lowered_0.1.0.mlirbc --dump-dir=old -o a.so && %{run} && %{judge}
// RUN: cat old/*.ptx | FileCheck %s --check-prefix=PTX

// RUN: sed s/tir_gpu_load_matrix/tir_gpu_await_copies/ lowered.mlir > wrong.mlir
// RUN: not tir-compile wrong.mlir -o a.so 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: error: this call of 'tir_gpu_await_copies.{{[0-9]+}}' does not have the form of a GPU service

//--- product.mlir
relax.func @main(%a: tensor<[16, 32], f16>, %b: tensor<[32, 16], f16>) -> tensor<[16, 16], f16> {
  %c = relax.matmul %a, %b : tensor<[16, 32], f16>, tensor<[32, 16], f16>
  relax.return %c : tensor<[16, 16], f16>
}

//--- inputs.py
import numpy as np

# Sums of such products are exact in f16.
random = np.random.default_rng(0)
np.save("a.npy", random.integers(-4, 5, (16, 32)).astype("f2"))
np.save("b.npy", random.integers(-4, 5, (32, 16)).astype("f2"))
