// RUN: tir-opt %s --split-input-file --verify-diagnostics --tir-set-target=target=opencl --tir-plan-memory --tir-to-upstream

tir.func @own_share(%x: buffer<[n], f32>) {
  // expected-error @+1 {{cannot use its own variables after 'by'}}
  tir.slices first, count of n by count {
  }
}

// -----

tir.func @same_names(%x: buffer<[n], f32>) {
  // expected-error @+1 {{binds 'i', which already names a size, loop or axis here}}
  tir.slices i, i of n by 1 {
  }
}

// -----

tir.func @other_rows(%x: buffer<[n, 4], f32>) {
  // expected-error @+1 {{they may differ only in their first size, and have no layout}}
  %0 = tir.view %x from 1 : buffer<[n, 4], f32> to buffer<[2, 2], f32>
}

// -----

tir.func @in_parallel(%x: buffer<[n, 4], f32>) {
  tir.for parallel i < n {
    // expected-error @+1 {{with 'from' cannot stand in a parallel loop}}
    %0 = tir.view %x from i : buffer<[n, 4], f32> to buffer<[1, 4], f32>
  }
}

// -----

tir.func @on_a_gpu(%x: buffer<[n], f32>) {
  // expected-error @+1 {{is only for a CPU in this form; on a GPU, index whole buffers instead}}
  tir.slices first, count of n by 1 {
  }
}
