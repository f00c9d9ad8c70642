// RUN: tir-opt %s --split-input-file --verify-diagnostics

relax.func @f(%a: tensor<[n, 784], f32>, %b: tensor<[768, 128], f32>) {
  // expected-error @below {{'relax.matmul' cannot multiply [n, 784] by [768, 128]: the inner sizes 784 and 768 differ}}
  %y = relax.matmul %a, %b : tensor<[n, 784], f32>, tensor<[768, 128], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, n + 1], f32>, %b: tensor<[n, 2], f32>) {
  // expected-error @below {{the inner sizes n + 1 and n differ}}
  %y = relax.matmul %a, %b : tensor<[n, n + 1], f32>, tensor<[n, 2], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3, 4], f32>, %b: tensor<[5, 4, 6], f32>) {
  // expected-error @below {{the sizes 2 and 5 differ, and neither is 1}}
  %y = relax.matmul %a, %b : tensor<[2, 3, 4], f32>, tensor<[5, 4, 6], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[], f32>, %b: tensor<[3], f32>) {
  // expected-error @below {{each needs at least one dimension; use relax.multiply to scale}}
  %y = relax.matmul %a, %b : tensor<[], f32>, tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>, %b: tensor<[4], f32>) {
  // expected-error @below {{'relax.add' cannot broadcast [n, 3] with [4]: the sizes 3 and 4 differ, and neither is 1}}
  %y = relax.add %a, %b : tensor<[n, 3], f32>, tensor<[4], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[0], f32>, %b: tensor<[2], f32>) {
  // expected-error @below {{the sizes 0 and 2 differ}}
  %y = relax.add %a, %b : tensor<[0], f32>, tensor<[2], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[3], f32>, %b: tensor<[3], f64>) {
  // expected-error @below {{takes operands of one element type, but is given f32 and f64; convert one with relax.cast}}
  %y = relax.add %a, %b : tensor<[3], f32>, tensor<[3], f64>
  relax.return
}

// -----

relax.func @f(%a: tensor<[3], i32>) {
  // expected-error @below {{'relax.exp' takes floats, but is given tensor<[3], i32>; convert it with relax.cast}}
  %y = relax.exp %a : tensor<[3], i32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[3], f32>) {
  // expected-error @below {{'relax.cast' has no valid result}}
  %y = relax.cast %a to f80 : tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 8, 8], f32>, %b: tensor<[4, 2, 3, 3], f32>) {
  // expected-error @below {{cannot convolve [1, 3, 8, 8] with [4, 2, 3, 3]: the input has 3 channels, but the weight expects 2}}
  %y = relax.conv %a, %b strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[1, 3, 8, 8], f32>, tensor<[4, 2, 3, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 4, 8], f32>, %b: tensor<[3, 2, 3], f32>) {
  // expected-error @below {{3 output channels do not divide into 2 groups}}
  %y = relax.conv %a, %b strides [1] pads [0, 0] dilations [1] groups 2 : tensor<[1, 4, 8], f32>, tensor<[3, 2, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 4, 8], f32>, %b: tensor<[3, 2, 3], f32>) {
  // expected-error @below {{'groups' must be from 1 to 1073741824, but is 0}}
  %y = relax.conv %a, %b strides [1] pads [0, 0] dilations [1] groups 0 : tensor<[1, 4, 8], f32>, tensor<[3, 2, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 8, 8], f32>, %b: tensor<[4, 3, 3], f32>) {
  // expected-error @below {{of one rank}}
  %y = relax.conv %a, %b strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[1, 3, 8, 8], f32>, tensor<[4, 3, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 8], f32>, %b: tensor<[4, 3, 3], f32>) {
  // expected-error @below {{'strides' must be a list of 1, but is [1, 1]}}
  %y = relax.conv %a, %b strides [1, 1] pads [0, 0, 0, 0] dilations [1, 1] groups 1 : tensor<[1, 3, 8], f32>, tensor<[4, 3, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 8], f32>, %b: tensor<[4, 3, 3], f32>) {
  // expected-error @below {{each of 'strides' must be from 1 to 1073741824, but they are [0]}}
  %y = relax.conv %a, %b strides [0] pads [0, 0] dilations [1] groups 1 : tensor<[1, 3, 8], f32>, tensor<[4, 3, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 8], f32>, %b: tensor<[4, 3, 3], f32>) {
  // expected-error @below {{each of 'pads' must be from 0}}
  %y = relax.conv %a, %b strides [1] pads [-1, 0] dilations [1] groups 1 : tensor<[1, 3, 8], f32>, tensor<[4, 3, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 4], f32>, %b: tensor<[4, 3, 3], f32>) {
  // expected-error @below {{the window spans 5 in dimension 2, but the padded input only 4}}
  %y = relax.conv %a, %b strides [1] pads [0, 0] dilations [2] groups 1 : tensor<[1, 3, 4], f32>, tensor<[4, 3, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 4], f32>, %b: tensor<[4, 3, 0], f32>) {
  // expected-error @below {{the window is empty}}
  %y = relax.conv %a, %b strides [1] pads [0, 0] dilations [1] groups 1 : tensor<[1, 3, 4], f32>, tensor<[4, 3, 0], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[3, 4], f32>) {
  // expected-error @below {{cannot pool [3, 4]: it must be [batch, channels, spatial...]}}
  %y = relax.max_pool %a window [2] strides [1] pads [0, 0] dilations [1] : tensor<[3, 4], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[1, 3, 4], f32>) {
  // expected-error @below {{'window' must be a list of 1, but is [2, 2]}}
  %y = relax.avg_pool %a window [2, 2] strides [1] pads [0, 0] dilations [1] : tensor<[1, 3, 4], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>, %b: tensor<[3], f32>, %c: tensor<[3], f32>, %d: tensor<[4], f32>, %e: tensor<[3], f32>) {
  // expected-error @below {{cannot normalise [n, 3]: its mean must be [3], one for each channel, but is [4]}}
  %y = relax.batch_norm %a, %b, %c, %d, %e epsilon 0.1 : tensor<[n, 3], f32>, tensor<[3], f32>, tensor<[3], f32>, tensor<[4], f32>, tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[3], f32>, %b: tensor<[3], f32>, %c: tensor<[3], f32>, %d: tensor<[3], f32>, %e: tensor<[3], f32>) {
  // expected-error @below {{it must be [batch, channels, ...]}}
  %y = relax.batch_norm %a, %b, %c, %d, %e epsilon 0.1 : tensor<[3], f32>, tensor<[3], f32>, tensor<[3], f32>, tensor<[3], f32>, tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>, %b: tensor<[3], f32>, %c: tensor<[3], f32>, %d: tensor<[3], f32>, %e: tensor<[3], f32>) {
  // expected-error @below {{needs an epsilon that is finite and not negative}}
  %y = relax.batch_norm %a, %b, %c, %d, %e epsilon -0.1 : tensor<[n, 3], f32>, tensor<[3], f32>, tensor<[3], f32>, tensor<[3], f32>, tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>) {
  // expected-error @below {{'relax.softmax' is given axis 2, but the axes of [n, 3] are -2 to 1}}
  %y = relax.softmax %a axis 2 : tensor<[n, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[], f32>) {
  // expected-error @below {{a tensor of shape [] has no axes}}
  %y = relax.softmax %a axis 0 : tensor<[], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>) {
  // expected-error @below {{is given the axes [1, -1], which name dimension 1 twice}}
  %y = relax.sum %a axes [1, -1] : tensor<[n, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3], f32>) {
  // expected-error @below {{cannot reshape [2, 3] to [7]: they have 6 and 7 elements}}
  %y = relax.reshape %a to [7] : tensor<[2, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3], f32>) {
  // expected-error @below {{the size -1 is negative}}
  %y = relax.reshape %a to [-1, 3] : tensor<[2, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3], f32>) {
  // expected-error @below {{needs each of the 2 axes of [2, 3] once, but is given [0]}}
  %y = relax.transpose %a axes [0] : tensor<[2, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3], f32>) {
  // expected-error @below {{the result has fewer dimensions}}
  %y = relax.broadcast_to %a to [3] : tensor<[2, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[3], f32>) {
  // expected-error @below {{cannot broadcast [3] to [2]: the size 3 is neither 2 nor 1}}
  %y = relax.broadcast_to %a to [2] : tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3], f32>, %b: tensor<[2, 4], f32>) {
  // expected-error @below {{cannot join [2, 3] and [2, 4] along axis 0: the sizes 3 and 4 of dimension 1 differ}}
  %y = relax.concat %a, %b axis 0 : tensor<[2, 3], f32>, tensor<[2, 4], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 3], f32>, %b: tensor<[2], f32>) {
  // expected-error @below {{their ranks differ}}
  %y = relax.concat %a, %b axis 0 : tensor<[2, 3], f32>, tensor<[2], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5], f32>) {
  // expected-error @below {{cannot slice [5]: it takes the indices 1 to 5 of dimension 0, whose size is 5}}
  %y = relax.slice %a begins [1] sizes [3] steps [2] : tensor<[5], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5], f32>) {
  // expected-error @below {{it takes the indices 1 to -1}}
  %y = relax.slice %a begins [1] sizes [3] steps [-1] : tensor<[5], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5], f32>) {
  // expected-error @below {{a step is 0}}
  %y = relax.slice %a begins [1] sizes [3] steps [0] : tensor<[5], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5, 5], f32>) {
  // expected-error @below {{must each be a list of 2}}
  %y = relax.slice %a begins [1] sizes [3] steps [1] : tensor<[5, 5], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5], f32>) {
  // expected-error @below {{'before' and 'after' must each be a list of 1}}
  %y = relax.pad %a before [] after [1] value(0.0) : tensor<[5], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5], i8>) {
  // expected-error @below {{the value is not a number that i8 can hold}}
  %y = relax.pad %a before [1] after [1] value(128) : tensor<[5], i8>
  relax.return
}

// -----

relax.func @f(%a: tensor<[5], f32>) {
  // expected-error @below {{cannot pad [5]: the size -1 is negative}}
  %y = relax.pad %a before [-3] after [-3] value(0) : tensor<[5], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], i1>) {
  // expected-error @below {{'relax.add' takes numbers, but is given tensor<[n], i1>; convert it with relax.cast}}
  %y = relax.add %a, %a : tensor<[n], i1>, tensor<[n], i1>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{takes integers or bools, but is given tensor<[n], f32>}}
  %y = relax.and %a, %a : tensor<[n], f32>, tensor<[n], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], i1>) {
  // expected-error @below {{takes integers, but is given tensor<[n], i1>}}
  %y = relax.shift_left %a, %a : tensor<[n], i1>, tensor<[n], i1>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], ui8>) {
  // expected-error @below {{takes floats, but is given tensor<[n], ui8>}}
  %y = relax.is_nan %a : tensor<[n], ui8>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], ui8>, %b: tensor<[n], i8>) {
  // expected-error @below {{takes operands of one element type, but is given ui8 and i8}}
  %y = relax.less %a, %b : tensor<[n], ui8>, tensor<[n], i8>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{takes a condition of i1, but is given tensor<[n], f32>}}
  %y = relax.select %a, %a, %a : tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2], i1>, %b: tensor<[3], f32>) {
  // expected-error @below {{cannot broadcast the condition [2] with [3]}}
  %y = relax.select %a, %b, %b : tensor<[2], i1>, tensor<[3], f32>, tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{cannot read f32 as i16, since their widths differ}}
  %y = relax.bitcast %a to i16 : tensor<[n], f32>
  relax.return
}

// -----

relax.func @f() {
  // expected-error @below {{is given the negative size -1}}
  %y = relax.iota -1
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{takes integer indices, but is given tensor<[n], f32>}}
  %y = relax.take %a, %a axis 0 : tensor<[n], f32>, tensor<[n], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>, %b: tensor<[n], i64>) {
  // expected-error @below {{cannot index [n, 3] with [n]: their ranks differ}}
  %y = relax.take_along %a, %b axis 0 : tensor<[n, 3], f32>, tensor<[n], i64>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>, %b: tensor<[n, 4], i64>) {
  // expected-error @below {{in dimension 1 the indices have the size 4, but the input only 3}}
  %y = relax.take_along %a, %b axis 0 : tensor<[n, 3], f32>, tensor<[n, 4], i64>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>, %b: tensor<[2], i64>) {
  // expected-error @below {{leading dimensions of [n], but is given 2}}
  %y = relax.gather %a[%b, %b] : tensor<[n], f32>, tensor<[2], i64>, tensor<[2], i64>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, n], f32>, %b: tensor<[2], i64>, %c: tensor<[3], i64>) {
  // expected-error @below {{cannot broadcast its indices: the sizes 2 and 3 differ}}
  %y = relax.gather %a[%b, %c] : tensor<[n, n], f32>, tensor<[2], i64>, tensor<[3], i64>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 3], f32>, %b: tensor<[2], i64>, %c: tensor<[4], f32>) {
  // expected-error @below {{cannot update [n, 3]: the updates [4] must broadcast to [2, 3]}}
  %y = relax.scatter %c into %a[%b] : tensor<[4], f32>, tensor<[n, 3], f32>, tensor<[2], i64>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], i8>) {
  // expected-error @below {{cannot widen i8 to f32; name a wider integer type}}
  %y = relax.matmul %a, %a to f32 : tensor<[n], i8>, tensor<[n], i8>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{each needs at least two dimensions}}
  %y = relax.attention %a, %a, %a scale 1.0 : tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 8], f32>, %b: tensor<[n, 4], f32>) {
  // expected-error @below {{the depths 8 and 4 differ}}
  %y = relax.attention %a, %b, %b scale 1.0 : tensor<[n, 8], f32>, tensor<[n, 4], f32>, tensor<[n, 4], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 8], f32>, %b: tensor<[3, 8], f32>) {
  // expected-error @below {{there are 2 keys, but 3 values}}
  %y = relax.attention %a, %a, %b scale 1.0 : tensor<[2, 8], f32>, tensor<[2, 8], f32>, tensor<[3, 8], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[2, 8], f32>, %b: tensor<[3], f32>) {
  // expected-error @below {{the mask [3] must broadcast to [2, 2]}}
  %y = relax.attention %a, %a, %a, %b scale 1.0 : tensor<[2, 8], f32>, tensor<[2, 8], f32>, tensor<[2, 8], f32>, tensor<[3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 8], f32>, %b: tensor<[4], f32>) {
  // expected-error @below {{cannot normalise [n, 8]: the scale [4] must broadcast to [n, 8]}}
  %y = relax.layer_norm %a, %b axis 1 epsilon 0.0 : tensor<[n, 8], f32>, tensor<[4], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{takes at most a scale and a bias after its input}}
  %y = relax.layer_norm %a, %a, %a, %a axis 0 epsilon 0.0 : tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>, tensor<[n], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 0], f32>) {
  // expected-error @below {{needs an element to choose, but axis 1 of [n, 0] is empty}}
  %y = relax.argmin %a axis 1 : tensor<[n, 0], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], f32>) {
  // expected-error @below {{is given axis 1, but the axes of [n] are -1 to 0}}
  %y = relax.argsort %a axis 1 : tensor<[n], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n], ui8>) {
  // expected-error @below {{the value is not a number that ui8 can hold}}
  %y = relax.pad %a before [1] after [0] value(-1) : tensor<[n], ui8>
  relax.return
}

// -----

relax.func @f(%a: tensor<[0], f32>) {
  // expected-error @below {{cannot pad [0]: dimension 0 has no element to repeat}}
  %y = relax.pad_edge %a before [1] after [0] : tensor<[0], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 8, 5], f32>, %b: tensor<[4, 8, 3], f32>) {
  // expected-error @below {{the input has 8 channels, but the weight expects 4}}
  %y = relax.conv_transpose %a, %b strides [2] pads [1, 1] dilations [1] groups 1 output_padding [0] : tensor<[n, 8, 5], f32>, tensor<[4, 8, 3], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[n, 8, 1], f32>, %b: tensor<[8, 8, 1], f32>) {
  // expected-error @below {{dimension 2 of the result has the negative size -1}}
  %y = relax.conv_transpose %a, %b strides [2] pads [1, 1] dilations [1] groups 1 output_padding [0] : tensor<[n, 8, 1], f32>, tensor<[8, 8, 1], f32>
  relax.return
}

// -----

relax.func @f(%a: tensor<[4], f32>) {
  // expected-error @below {{cannot slide [3] over [4]: the window spans 5, but the input only 4}}
  %y = relax.windows %a window [3] strides [1] dilations [2] : tensor<[4], f32>
  relax.return
}
