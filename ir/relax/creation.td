// Operators that make tensors of sizes.

include "ir/relax/base.td"

def Relax_IotaOp : Relax_Operator<"iota"> {
  let summary = "The vector of the i64 values from 0 up to, but without, a size";
  let description = [{
    ```mlir
    %positions = relax.iota n
    ```
  }];
  let arguments = (ins Tir_Expr:$size, Relax_Binders:$binders);
  let assemblyFormat = [{
    custom<Expr>($size)
    `` custom<Binders>($binders, type($binders)) attr-dict
  }];
}

def Relax_SizeOp : Relax_Operator<"size"> {
  let summary = "The value of an expression, as a `tensor<[], i64>`";
  let description = [{
    ```mlir
    %count = relax.size n * 128
    ```
  }];
  let arguments = (ins Tir_Expr:$value, Relax_Binders:$binders);
  let assemblyFormat = [{
    custom<Expr>($value)
    `` custom<Binders>($binders, type($binders)) attr-dict
  }];
}
