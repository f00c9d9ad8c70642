// Operators that compute each element from the elements at the same place.

include "ir/relax/base.td"

class Relax_Unary<string mnemonic, string rule, string what>
    : Relax_Operator<mnemonic, rule # "(rule, op.getInput())"> {
  let summary = what;
  let arguments = (ins Relax_Tensor:$input);
  let assemblyFormat = "$input attr-dict `:` custom<Tensor>(type($input))";
}

def Relax_ReluOp : Relax_Unary<"relu", "inferUnary", "The larger of each element and 0; NaN stays">;
def Relax_NegativeOp : Relax_Unary<"negative", "inferUnary", "The negation of each element">;
def Relax_AbsOp : Relax_Unary<"abs", "inferUnary", "The absolute value of each element">;
def Relax_ExpOp : Relax_Unary<"exp", "inferFloatUnary", "The exponential of each element">;
def Relax_LogOp : Relax_Unary<"log", "inferFloatUnary", "The natural logarithm of each element">;
def Relax_SqrtOp : Relax_Unary<"sqrt", "inferFloatUnary", "The square root of each element">;
def Relax_TanhOp : Relax_Unary<"tanh", "inferFloatUnary", "The hyperbolic tangent of each element">;
def Relax_ErfOp : Relax_Unary<"erf", "inferFloatUnary", "The error function of each element">;
def Relax_SigmoidOp : Relax_Unary<"sigmoid", "inferFloatUnary", "`1 / (1 + exp(-x))` of each element">;

class Relax_Binary<string mnemonic, string what>
    : Relax_Operator<mnemonic, "inferBinary(rule, op.getLhs(), op.getRhs())"> {
  let summary = what;
  let description = [{
    The operands have one element type, and broadcast as in NumPy: a symbolic size that is 1 at run
    time broadcasts too. Integers wrap around.
  }];
  let arguments = (ins Relax_Tensor:$lhs, Relax_Tensor:$rhs);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` custom<Tensor>(type($lhs)) `,` custom<Tensor>(type($rhs))
  }];
}

def Relax_AddOp : Relax_Binary<"add", "The sum of each pair of elements">;
def Relax_SubtractOp : Relax_Binary<"subtract", "The difference of each pair of elements">;
def Relax_MultiplyOp : Relax_Binary<"multiply", "The product of each pair of elements">;
def Relax_DivideOp : Relax_Binary<"divide", "The quotient of each pair; integers round towards 0">;
def Relax_MaximumOp : Relax_Binary<"maximum", "The larger of each pair, or NaN if either is">;
def Relax_MinimumOp : Relax_Binary<"minimum", "The smaller of each pair, or NaN if either is">;
def Relax_PowerOp : Relax_Binary<"power", "Each left element to the power of the right one">;

def Relax_CastOp : Relax_Operator<"cast"> {
  let summary = "Converts each element to another type";
  let description = [{
    A float becomes an integer by rounding towards 0 and saturating, and NaN becomes 0. An integer
    that is narrowed keeps its low bits.

    ```mlir
    %y = relax.cast %x to i32 : tensor<[n], f32>
    ```
  }];
  let arguments = (ins Relax_Tensor:$input, TypeAttr:$element_type);
  let assemblyFormat = "$input `to` $element_type attr-dict `:` custom<Tensor>(type($input))";
  let hasFolder = 1;
}
