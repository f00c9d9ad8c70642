// Operators that combine the elements along some axes.

include "ir/relax/base.td"

class Relax_Reduction<string mnemonic, string what> : Relax_Operator<mnemonic,
    "inferReduction(rule, op.getInput(), op.getAxes(), op.getKeepDims())"> {
  let summary = what;
  let description = [{
    The result lacks the axes, or with `keep_dims` has a size of 1 there. An empty list of axes
    reduces nothing.

    ```mlir
    %y = relax.}] # mnemonic # [{ %x axes [2, 3] keep_dims : tensor<[n, 512, 7, 7], f32>
    ```
  }];
  let arguments = (ins Relax_Tensor:$input, DenseI64ArrayAttr:$axes, UnitAttr:$keep_dims);
  let assemblyFormat = [{
    $input `axes` $axes (`keep_dims` $keep_dims^)? attr-dict `:` custom<Tensor>(type($input))
  }];
}

def Relax_SumOp : Relax_Reduction<"sum", "The sum along axes">;
def Relax_MeanOp : Relax_Reduction<"mean", "The mean along axes; integers round towards 0">;
def Relax_MaxOp : Relax_Reduction<"max", "The maximum along axes; of nothing, the lowest value">;
def Relax_MinOp : Relax_Reduction<"min", "The minimum along axes; of nothing, the highest value">;
