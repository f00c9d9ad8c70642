// abi_version_3.so was compiled from this file by tir 0.1.0, with --target='cpu -mcpu=x86-64'. While
// the runtime claims to read version 3 it must run, so never compile it again.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy as np; np.save('x', np.zeros(9, 'i8'))"

// Each element gets the start of its slice, whose length follows the threads.
// RUN: tir-run %S/abi_version_3.so --input=x.npy --output=y.npy --threads=1
// RUN: %python -c "import numpy as np; assert np.load('y.npy').tolist() == [0, 0, 0, 3, 3, 3, 6, 6, 6]"
// RUN: tir-run %S/abi_version_3.so --input=x.npy --output=y.npy --threads=2
// RUN: %python -c "import numpy as np; assert np.load('y.npy').tolist() == [0, 0, 0, 0, 0, 5, 5, 5, 5]"
// RUN: tir-compile %s -o new.so && tir-run new.so --input=x.npy --output=z.npy --threads=2 && cmp y.npy z.npy

tir.func @starts(%x: buffer<[n], i64>, out %y: buffer<[n], i64>) {
  tir.slices first, count of n by 2 {
    %part = tir.view %y from first : buffer<[n], i64> to buffer<[count], i64>
    tir.block "Y" spatial(i < count) into %part[i] : buffer<[count], i64> {
      %0 = tir.index first
      tir.yield %0 : i64
    }
  }
}
