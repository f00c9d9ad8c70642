// The matrix product.

include "ir/relax/base.td"

def Relax_MatmulOp : Relax_Operator<"matmul"> {
  let summary = "The matrix product, by NumPy's rules";
  let description = [{
    The last two dimensions are the matrices, and those before them broadcast. A vector stands for
    a row on the left and for a column on the right, and the result lacks that dimension.

    ```mlir
    %y = relax.matmul %x, %w : tensor<[n, 784], f32>, tensor<[784, 128], f32>
    ```
  }];
  let arguments = (ins Relax_Tensor:$lhs, Relax_Tensor:$rhs);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` custom<Tensor>(type($lhs)) `,` custom<Tensor>(type($rhs))
  }];
}
