// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: tir-compile %s --target='cuda -arch=sm_90' --host='cpu -mcpu=haswell' --dump-dir=cuda -o a.so
// RUN: cat cuda/*.ptx | FileCheck %s --check-prefix=PTX
// PTX: .target sm_90
// PTX: .entry
// RUN: tir-run a.so --describe | FileCheck %s --check-prefix=SPEC
// SPEC: cuda -arch=sm_90 {{.*}}-mcpu=haswell

// RUN: tir-compile %s --target=opencl --dump-dir=opencl -o a.so
// RUN: cat opencl/*.cl | FileCheck %s --check-prefix=SOURCE
// SOURCE: cl_khr_fp64
// SOURCE: kernel
// SOURCE: sin(

// DEFINE: %{refuse} = not tir-compile %s -o b.so
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefix

// RUN: %{refuse} --target='cuda -arch=sm_91' %{check}=ARCH
// ARCH: error: unknown value of -arch 'sm_91' {{.*}}choose from: sm_70, sm_75, sm_80
// RUN: %{refuse} --target='cuda -arch=sm_75 -tensor-cores=true' %{check}=OLD
// OLD: error: -async-copies, -tensor-cores and -tf32 need -arch=sm_80 or later, not sm_75
// RUN: %{refuse} --target='opencl -max-threads=0' %{check}=NUMBER
// NUMBER: error: -max-threads must be a number from 1 to 1024, but is '0'
// RUN: %{refuse} --target='opencl -arch=sm_80' %{check}=OPTION
// OPTION: error: unknown opencl option 'arch'{{.*}}; choose from: device, split-workspace, max-threads
// RUN: %{refuse} --target='opencl -device=mali' %{check}=F64
// F64: targets.mlir:{{.*}} error: the model computes in f64 here, which a Mali lacks; convert it to f32
// RUN: %{refuse} --target='cuda -libclc=absent.bc' %{check}=LIBCLC
// LIBCLC: error: the kernels need '{{.*}}' from libclc, but 'absent.bc'
// RUN: %{refuse} --host=cpu %{check}=NO-GPU
// NO-GPU: error: --host names the CPU that drives a GPU, but --target names no GPU
// RUN: %{refuse} --target=cuda --host=opencl %{check}=HOST
// HOST: error: --host must name a CPU

relax.func @main(%x: tensor<[n], f64>) -> tensor<[n], f64> {
  %y = relax.sin %x : tensor<[n], f64>
  relax.return %y : tensor<[n], f64>
}
