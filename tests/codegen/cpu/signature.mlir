// The descriptor's sizes, and scalars of each width on their way through the entry point.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: tir-compile %s -o f.so
// RUN: %python -c "import numpy as np; np.save('x', np.zeros(7, 'i2'))"
// RUN: tir-run f.so --input=x.npy --input=-3 --input=0.25 --input=-5000000000 --input=m=4 --output=shaped.npy --output=sum.npy
// RUN: %python -c "import numpy as np; n, m = 7, 4; \
// RUN:   shape = (n * m * 2 + 1, (n - 8) // 3 + 2, (n + m) %% 3, min(n, m), max(n - m, 2)); \
// RUN:   np.testing.assert_array_equal(np.load('shaped.npy'), np.full(shape, -3, 'i1'), strict=True); \
// RUN:   np.testing.assert_array_equal(np.load('sum.npy'), np.float64(-4999999999.75), strict=True)"

!shaped = !tir.buffer<[n * m * 2 + 1, (n - 8) floordiv 3 + 2, (n + m) mod 3, min(n, m), max(n - m, 2)], i8>

tir.func @f(%x: buffer<[n], i16>, %byte: i8, %real: f64, %long: i64, out %shaped: !shaped,
            out %sum: buffer<[], f64>) sizes(m) {
  tir.block "shaped" spatial(a < n * m * 2 + 1, b < (n - 8) floordiv 3 + 2, c < (n + m) mod 3,
                             d < min(n, m), e < max(n - m, 2)) into %shaped[a, b, c, d, e] : !shaped {
    tir.yield %byte : i8
  }
  tir.block "sum" spatial() into %sum[] : buffer<[], f64> {
    %converted = arith.sitofp %long : i64 to f64
    %total = arith.addf %converted, %real : f64
    tir.yield %total : f64
  }
}
