// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: tir-compile launch.mlir --target=cuda -o a.so
// RUN: not tir-compile launch.mlir --target=opencl -o a.so 2>&1 | FileCheck %s
// CHECK: launch.mlir:2:3: error: each group of this launch needs 512 threads, but the target allows 256
// CHECK: launch.mlir:2:3: error: each group of this launch needs 36864 bytes of shared memory, but the target allows 32768

// RUN: not tir-opt registers.mlir 2>&1 | FileCheck %s --check-prefix=REGISTERS
// REGISTERS: error: 'tir.alloc' op is in registers, so it needs a first dimension for the threads

// RUN: %python many.py > many.mlir
// RUN: not tir-compile many.mlir --target=opencl -o a.so 2>&1 | FileCheck %s --check-prefix=ARGUMENTS
// ARGUMENTS: error: this kernel takes 71 buffers {{.*}} but the target allows 1024; divide the operator

//--- launch.mlir
tir.func @wide(%x: buffer<[n, 512], f32>, out %y: buffer<[n, 512], f32>) {
  tir.for parallel g < n attributes {tir.bind = "block.x"} {
    %stage = tir.alloc in shared : buffer<[18, 512], f32>
    tir.for parallel t < 512 attributes {tir.bind = "thread.x"} {
      tir.block "stage" into %stage[0, t] : buffer<[18, 512], f32> {
        %0 = tir.load %x[g, t] : buffer<[n, 512], f32>
        tir.yield %0 : f32
      }
    }
    tir.for parallel t < 512 attributes {tir.bind = "thread.x"} {
      tir.block "y" into %y[g, t] : buffer<[n, 512], f32> {
        %0 = tir.load %stage[0, 511 - t] : buffer<[18, 512], f32>
        tir.yield %0 : f32
      }
    }
  }
}

//--- registers.mlir
tir.func @scalar() {
  %r = tir.alloc in registers : buffer<[], f32>
}

//--- many.py
kind = "buffer<[4], f32>"
print("tir.func @sum(", *(f"%x{k}: {kind}," for k in range(70)), f"out %y: {kind}) {{")
print(f'tir.block "y" spatial(i < 4) into %y[i] : {kind} {{ %s0 = arith.constant 0.0 : f32')
for k in range(70):
    print(f"%v{k} = tir.load %x{k}[i] : {kind}  %s{k + 1} = arith.addf %s{k}, %v{k} : f32")
print("tir.yield %s70 : f32 } }")
