// RUN: tir-compile %s --plugin=%S/liblisting.so --target='text -vectors=wide' -o %t.so
// RUN: FileCheck %s < %t.so
// CHECK: tir.target = {{.*}}spec = "listing -vectors=wide", vector_bytes = 128
// CHECK: func.func @{{.*}}main

// RUN: not tir-compile %s --plugin=%S/liblisting.so --target=gpu -o %t.so 2>&1 | FileCheck %s --check-prefix=KNOWN
// KNOWN: error: unknown target 'gpu'{{.*}}; choose from: cpu, cuda, listing, llvm, opencl, text

// IR that names a plugin's target needs the plugin.
// RUN: tir-opt %s --plugin=%S/liblisting.so --tir-set-target=target=listing | not tir-compile - -o %t.so 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: unknown target 'listing'

relax.func @main(%x: tensor<[n], f32>) -> tensor<[n], f32> {
  %y = relax.relu %x : tensor<[n], f32>
  relax.return %y : tensor<[n], f32>
}
