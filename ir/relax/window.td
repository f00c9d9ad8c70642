// Operators that slide a window over the dimensions after the batch and the channels.

include "ir/relax/base.td"

def Relax_ConvOp : Relax_Operator<"conv"> {
  let summary = "A convolution over any number of spatial dimensions, without bias";
  let description = [{
    The input is `[batch, channels, spatial...]` and the weight is
    `[output channels, channels / groups, window...]`. `pads` lists the zeros before each spatial
    dimension, and then those after each.

    ```mlir
    %y = relax.conv %x, %w strides [2, 2] pads [3, 3, 3, 3] dilations [1, 1] groups 1
        : tensor<[n, 3, 224, 224], f32>, tensor<[64, 3, 7, 7], f32>
    ```
  }];
  let arguments = (ins Relax_Tensor:$input, Relax_Tensor:$weight, DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$pads, DenseI64ArrayAttr:$dilations, Relax_Int:$groups);
  let assemblyFormat = [{
    $input `,` $weight `strides` $strides `pads` $pads `dilations` $dilations `groups` $groups
    attr-dict `:` custom<Tensor>(type($input)) `,` custom<Tensor>(type($weight))
  }];
}

class Relax_Pool<string mnemonic, dag moreArguments = (ins), string moreFormat = "">
    : Relax_Operator<mnemonic> {
  let arguments = !con((ins Relax_Tensor:$input, DenseI64ArrayAttr:$window,
                            DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$pads,
                            DenseI64ArrayAttr:$dilations, UnitAttr:$ceil_mode), moreArguments);
  let assemblyFormat = [{
    $input `window` $window `strides` $strides `pads` $pads `dilations` $dilations
    (`ceil_mode` $ceil_mode^)?
  }] # moreFormat # " attr-dict `:` custom<Tensor>(type($input))";
}

def Relax_MaxPoolOp : Relax_Pool<"max_pool"> {
  let summary = "The largest element of each window";
  let description = [{
    The attributes are those of `relax.conv`, and padding takes no part. With `ceil_mode`, a last
    window may reach past the padding, unless it would start after the input.

    ```mlir
    %y = relax.max_pool %x window [3, 3] strides [2, 2] pads [1, 1, 1, 1] dilations [1, 1]
        : tensor<[n, 64, 112, 112], f32>
    ```
  }];
}

def Relax_AvgPoolOp : Relax_Pool<"avg_pool", (ins UnitAttr:$count_include_pad),
                                 "(`count_include_pad` $count_include_pad^)?"> {
  let summary = "The mean of each window";
  let description = [{
    The windows are those of `relax.max_pool`. With `count_include_pad` the padding counts as zeros.
    What `ceil_mode` adds beyond it never counts.
  }];
}
