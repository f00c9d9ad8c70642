// RUN: rm -rf %t && mkdir -p %t/other && cd %t
// RUN: %python -c "import numpy as np; np.save('w', np.arange(100000, dtype='f4') / 1000)"
// RUN: tir-compile %s --target='cpu -mcpu=x86-64' --bind=w=w.npy -o a.so --dump-dir=stages

// It is the same from run to run, wherever it is written, and nothing is left beside it.
// RUN: tir-compile %s --target='cpu -mcpu=x86-64' --bind=w=w.npy -o other/b.so
// RUN: cmp a.so other/b.so
// RUN: ls -A other | count 1

// RUN: llvm-nm --dynamic a.so | FileCheck %s --check-prefix=DYNAMIC --match-full-lines --implicit-check-not={{.}}
// DYNAMIC: U log1pf
// DYNAMIC-NEXT: {{.*}} tir_descriptor

// RUN: llvm-readelf --dynamic --sections --segments a.so | FileCheck %s --check-prefix=ELF --implicit-check-not=NEEDED --implicit-check-not=INIT --implicit-check-not=TEXTREL
// ELF: .lrodata PROGBITS {{[0-9a-f]+ [0-9a-f]+}} 061a80 00 Al 0 0 4096
// ELF: GNU_STACK {{.*}} RW 0
// ELF: (NEEDED) Shared library: [libm.so.6]
// ELF-NEXT: (NEEDED) Shared library: [libc.so.6]

// The weights follow the linker's tables, and survive tools that lay the file out anew.
// RUN: llvm-strip a.so -o stripped.so && tir-run stripped.so --output=stripped.npy
// RUN: tir-run a.so --output=y.npy && cmp y.npy stripped.npy

// Debuggers tell libraries apart by their ids, even if only the weights differ.
// RUN: %python -c "import numpy as np; np.save('v', np.load('w.npy') + 1)"
// RUN: tir-compile %s --target='cpu -mcpu=x86-64' --bind=w=v.npy -o c.so
// RUN: llvm-readelf --notes a.so c.so | grep 'Build ID' | uniq | count 2

// One artifact serves glibc and musl, whose loader answers to any `libc.*` and `libm.*`.
// RUN: tir-compile %s --target='cpu -mtriple=x86_64-linux-musl' -o musl.so
// RUN: tir-compile %s --target='cpu -mtriple=x86_64-linux-gnu' -o gnu.so
// RUN: cmp musl.so gnu.so

// The weights never pass through LLVM IR.
// RUN: cat stages/*-code.ll | FileCheck %s --check-prefix=LLVM
// LLVM: @tir_weights = external {{.*}}constant [400000 x i8]

// RUN: %python -c "import numpy as np; np.testing.assert_allclose(np.load('y.npy'), np.log1p(np.load('w.npy')), 1e-6)"

tir.func @f(%w: buffer<[n], f32>, out %y: buffer<[n], f32>) {
  tir.block "y" spatial(i < n) into %y[i] : buffer<[n], f32> {
    %v = tir.load %w[i] : buffer<[n], f32>
    %r = math.log1p %v : f32
    tir.yield %r : f32
  }
}
