// RUN: tir-opt %s --tir-set-target='target=cpu -mcpu=x86-64' | FileCheck %s --check-prefix=SSE
// SSE: tir.target = {dot_depth = 2 : i64, fma = false, l1_bytes = 32768 : i64, l2_bytes = 262144 : i64,
// SSE-SAME: rules = ["contraction", "reduction", "elementwise", "fallback"],
// SSE-SAME: spec = "cpu -mtriple=x86_64-unknown-linux-gnu -mcpu=x86-64 -l1-bytes=32768 -l2-bytes=262144",
// SSE-SAME: vector_bytes = 16 : i64, vector_registers = 16 : i64}

// Stray spaces, quotes and the alias change nothing.
// RUN: tir-opt %s --tir-set-target='target=  llvm   -mcpu=haswell ' | FileCheck %s --check-prefix=AVX2
// RUN: tir-opt %s --tir-set-target='target="cpu -mcpu=znver3"' | FileCheck %s --check-prefix=AVX2
// RUN: tir-opt %s --pass-pipeline='builtin.module(tir-set-target{target={cpu -mcpu=haswell}})' | FileCheck %s --check-prefix=AVX2
// RUN: tir-opt %s --tir-set-target='target=cpu -mcpu=skylake-avx512 -mattr=-avx512f' | FileCheck %s --check-prefix=AVX2
// AVX2: fma = true
// AVX2-SAME: vector_bytes = 32 : i64, vector_registers = 16 : i64

// RUN: tir-opt %s --tir-set-target='target=llvm -mtriple=arm64-linux-gnu -mcpu=cortex-a76 -mattr=+neon,-lse' | FileCheck %s --check-prefix=ARM
// ARM: spec = "cpu -mtriple=aarch64-unknown-linux-gnu -mcpu=cortex-a76 -mattr=-lse {{.*}}vector_bytes = 16{{.*}}vector_registers = 32

// RUN: tir-opt %s --tir-set-target='target=cpu -mtriple=x86_64-linux-gnu -mcpu=skylake-avx512 -l2-bytes=2097152' | FileCheck %s --check-prefix=AVX512
// AVX512: l2_bytes = 2097152
// AVX512-SAME: vector_bytes = 64 : i64, vector_registers = 32 : i64

// With no option, a module keeps its target.
// RUN: tir-opt %s --tir-set-target='target=cpu -mcpu=x86-64' | tir-opt --tir-set-target | FileCheck %s --check-prefix=SSE
// RUN: tir-opt %s --tir-set-target='target=cpu -mcpu=x86-64' | tir-opt --tir-set-target='target=cpu -mcpu=haswell' 2>&1 | FileCheck %s --check-prefix=CHANGED
// CHANGED: warning: the module was prepared for 'cpu {{.*}}-mcpu=x86-64 {{.*}}', and may be slow on 'cpu {{.*}}-mcpu=haswell

// RUN: not tir-opt %s --tir-set-target=cpu 2> %t
// RUN: not tir-opt %s --tir-set-target='target=tpu-v5' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu haswell' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mcpu=' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -threads=2' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mcpu=haswel' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mcpu=cortex-a76' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mcpu=haswell -mcpu=znver3' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mtriple=riscv64-linux-gnu' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mtriple=aarch64-linux-gnu -mcpu=native' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mattr=avx2' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -mattr=+avx512' 2>> %t
// RUN: not tir-opt %s --tir-set-target='target=cpu -l1-bytes=32K' 2>> %t
// RUN: FileCheck %s --check-prefix=ERROR < %t
// ERROR: error: {{.*}}expected target=SPEC, such as target=cpu, but found 'cpu'
// ERROR: error: unknown target 'tpu-v5'; choose from: cpu, cuda, llvm, opencl
// ERROR: error: 'haswell' in the target is not of the form -NAME=VALUE
// ERROR: error: '-mcpu=' in the target is not of the form -NAME=VALUE
// ERROR: error: unknown cpu option 'threads'; choose from: mtriple, mcpu, mattr, l1-bytes, l2-bytes
// ERROR: error: unknown CPU 'haswel' (did you mean 'haswell'?)
// ERROR: error: unknown CPU 'cortex-a76'{{.*}}; choose from: baseline, native, {{.*}}skylake-avx512
// ERROR: error: the target gives -mcpu twice; keep one
// ERROR: error: cannot compile for 'riscv64-linux-gnu': the supported triples are x86_64-linux-gnu, aarch64-linux-gnu
// ERROR: error: -mcpu=native names this machine's processor, but -mtriple another
// ERROR: error: 'avx2' in -mattr needs a sign
// ERROR: error: unknown CPU feature 'avx512' (did you mean 'avx512f'?)
// ERROR: error: -l1-bytes must be a number of bytes from 1024 to 1073741824, but is '32K'

// EXAMPLE tir-set-target: --tir-set-target='target=cpu -mcpu=haswell'
module {}
