// Products of bytes use the instruction that sums the most of them.
// RUN: tir-compile %s --target='cpu -mcpu=cascadelake' -o %t.so && llvm-objdump -d %t.so | grep 'vpdpbusd.*zmm'
// RUN: tir-compile %s --target='cpu -mcpu=alderlake' -o %t.so && llvm-objdump -d %t.so | grep 'vpdpbusd.*ymm'
// RUN: tir-compile %s --target='cpu -mcpu=skylake-avx512' -o %t.so && llvm-objdump -d %t.so | grep 'vpmaddwd.*zmm'
// RUN: tir-compile %s --target='cpu -mcpu=haswell' -o %t.so && llvm-objdump -d %t.so | grep 'vpmaddwd.*ymm'

relax.func @main(%x: tensor<[n, 62], ui8>) -> tensor<[n, 64], i32> {
  %w = relax.constant tensor<[62, 64], i8> = dense<-3>
  %y = relax.matmul %x, %w to i32 : tensor<[n, 62], ui8>, tensor<[62, 64], i8>
  relax.return %y : tensor<[n, 64], i32>
}
