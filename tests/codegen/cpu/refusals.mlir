// What the emitter cannot compile, in a lowered module that someone has edited.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: tir-opt kernel.mlir --tir-plan-memory --tir-to-upstream -o lowered.mlir
// DEFINE: %{compile} = not tir-compile - --target='cpu -mcpu=x86-64' -o f.so 2>&1 | FileCheck %s

// RUN: sed '/call @tir_on_kernel/r affine.txt' lowered.mlir | %{compile} --check-prefix=DIALECT
// DIALECT: error: no stage of the compiler lowers 'affine.for'

// RUN: sed '/call @tir_on_kernel/r subview.txt' lowered.mlir | %{compile} --check-prefix=OP
// OP: error: the target has no code for this 'memref.subview'

// RUN: sed '/call @tir_on_kernel/r parallel.txt' lowered.mlir | %{compile} --check-prefix=PARALLEL
// PARALLEL: error: a parallel loop must have one dimension, run from 0 by 1

// RUN: sed '/call @tir_on_kernel/r wide.txt' lowered.mlir | %{compile} --check-prefix=WIDE
// WIDE: error: the code needs '__{{.*}}ti{{.*}}', for arithmetic that neither 'x86-64' nor the C library has

// RUN: sed 's/tir_on_kernel/external/' lowered.mlir | %{compile} --check-prefix=EXTERNAL
// EXTERNAL: error: 'external' has no body, and artifacts link against nothing

// RUN: not tir-compile lowered.mlir --dim=n=1 -o f.so 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: error: cannot change the symbolic dimension 'n' after --tir-to-upstream

// RUN: echo 'tir.func private @f() {}' | %{compile} --check-prefix=NOTHING
// RUN: echo 'module {}' | %{compile} --check-prefix=NOTHING
// NOTHING: error: there is nothing to compile: the module has no relax.func or tir.func that is not private

// RUN: echo 'func.func @f() { return }' | %{compile} --check-prefix=FOREIGN
// FOREIGN: error: 'func.func' cannot be compiled

// RUN: not test -e f.so

//--- kernel.mlir
tir.func @f(%x: buffer<[n], f32>, out %y: buffer<[n], f32>) {
}

//--- affine.txt
affine.for %i = 0 to 4 {}

//--- subview.txt
%part = memref.subview %arg0[%arg2] [%arg2] [1] : memref<0xf32> to memref<?xf32, strided<[1], offset: ?>>
%element = memref.load %part[%arg2] : memref<?xf32, strided<[1], offset: ?>>
memref.store %element, %arg1[%arg2] : memref<0xf32>

//--- parallel.txt
%two = arith.constant 2 : index
scf.parallel (%i) = (%two) to (%arg2) step (%two) {}

//--- wide.txt
%single = memref.load %arg0[%arg2] : memref<0xf32>
%wide = arith.fptosi %single : f32 to i128
%back = arith.sitofp %wide : i128 to f32
memref.store %back, %arg1[%arg2] : memref<0xf32>
