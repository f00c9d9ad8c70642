// A dialect with one operator.

include "ir/relax/base.td"

def Gate_Dialect : Dialect {
  let name = "gate";
  let cppNamespace = "::gate";
  let dependentDialects = ["::tir::relax::RelaxDialect"];
}

def Gate_GluOp : Relax_Operator<"glu", dialect = Gate_Dialect> {
  let summary = "The gated linear unit: `a * sigmoid(b)`, of the two halves of the last dimension";
  let arguments = (ins Relax_Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` custom<Tensor>(type($input))";
}
