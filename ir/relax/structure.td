// The ops that give a graph its structure: functions, dataflow regions, constants and calls.

include "ir/relax/base.td"
include "ir/relax/calls.td"
include "ir/relax/control.td"
include "ir/relax/values.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"

def Relax_FuncOp : Relax_Op<"func", [FunctionOpInterface, IsolatedFromAbove,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A graph";
  let description = [{
    A symbol that stands alone as a size of an argument is bound by it, and the others are listed in
    `sizes(...)`. It returns subtypes of its results' types, which have `?` for the sizes that
    depend on a symbol bound inside. The names of arguments and results are kept, and any name may
    be given in quotes. A function that says `pure` before its name has no effects, but for its
    casts and those of the kernels that it calls.

    ```mlir
    relax.func @main(%x "in:0": tensor<[n * 4], f32>) -> ("out": tensor<[n * 4], f32>) sizes(n) {
      relax.return %x : tensor<[n * 4], f32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       Tir_ExprList:$sizes, OptionalAttr<StrAttr>:$sym_visibility, UnitAttr:$pure,
                       OptionalAttr<DictArrayAttr>:$arg_attrs, OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  // The body has its arguments, and no `relax.return` yet.
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::TypeRange":$inputs,
                                 "::mlir::TypeRange":$results,
                                 CArg<"::llvm::ArrayRef<::tir::Expr>", "{}">:$sizes)>];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return getFunctionType().getResults(); }
    ::mlir::Region *getCallableRegion() { return &getRegion(); }

    ::mlir::Block *getBody() { return &getRegion().front(); }
    ReturnOp getReturn();
    /// The symbols that arguments bind, in order of appearance, and then those of `sizes`.
    ::llvm::SmallVector<Expr> getSymbols();
    /// Sets `sizes` to the symbols that the function uses and nothing else binds.
    void inferSizes();
    /// Makes the function's type follow its arguments and what it returns, with `?` for the sizes
    /// that are local.
    void updateType();
    /// Empty if the result has none.
    ::llvm::StringRef getResultName(unsigned position);
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Relax_ReturnOp : Relax_Op<"return", [Pure, ReturnLike, Terminator, HasParent<"FuncOp">]> {
  let summary = "The results of a graph";
  let arguments = (ins Variadic<Relax_Value>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` custom<GraphTypes>(type($values)))?";
  let hasVerifier = 1;
}

def Relax_DataflowOp : Relax_Op<"dataflow", [NoRegionArguments, RecursiveMemoryEffects,
    RecursivelySpeculatable, SingleBlock, ParentOneOf<["FuncOp", "IfOp", "LoopOp"]>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let summary = "A part of a graph with no effects and no control flow";
  let description = [{
    It may use values from outside, and only those in its `relax.output` leave it. It may hold
    a `relax.match_cast`, whose symbols stay bound after it, and calls of kernels that assert.

    ```mlir
    %y = relax.dataflow -> tensor<[n], f32> {
      %r = relax.relu %x : tensor<[n], f32>
      relax.output %r : tensor<[n], f32>
    }
    ```
  }];
  let results = (outs Variadic<Relax_Value>:$results);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  // The body is an empty block.
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$results)>];
  let extraClassDeclaration = [{ OutputOp getOutput(); }];
  let hasCustomAssemblyFormat = 1;
  let hasCanonicalizer = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Relax_OutputOp : Relax_Op<"output", [Pure, ReturnLike, Terminator, HasParent<"DataflowOp">]> {
  let summary = "The results of a dataflow region";
  let arguments = (ins Variadic<Relax_Value>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` custom<GraphTypes>(type($values)))?";
  let hasVerifier = 1;
}

// It is not ConstantLike, so it stays where it is written.
def Relax_ConstantOp : Relax_Op<"constant", [Pure]> {
  let summary = "A tensor that is known at compile time";
  let description = [{
    One that has a name is a weight, which `relax-extract-parameters` can move to a file.

    ```mlir
    %b = relax.constant tensor<[2], f32> = dense<[1.0, 2.0]>
    %w = relax.constant "fc.bias" tensor<[2], f32> = dense<[0.5, 0.25]>
    ```
  }];
  let arguments = (ins AnyAttr:$value, OptionalAttr<StrAttr>:$name);
  let results = (outs Relax_Tensor:$result);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::Attribute":$value), [{
    build($_builder, $_state, type, value, ::mlir::StringAttr());
  }]>];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

// It is no CallOpInterface, whose results are what the callee returns.
def Relax_CallTirOp : Relax_Op<"call_tir", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<ConditionallySpeculatable>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls a `tir.func`, whose `out` buffers become the results";
  let description = [{
    A tensor has the physical shape of the buffer that it is passed for. The call has the effects
    of the kernel and of all that the kernel calls.

    ```mlir
    %y = relax.call_tir @scale(%x, %by) sizes(m) : tensor<[m * 4], f32>, f32 -> tensor<[m * 4], f32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyTypeOf<[Relax_Tensor, Tir_Scalar]>>:$args,
                       Tir_ExprList:$sizes, Relax_Binders:$binders, Tir_CalleeEffects:$derived);
  let results = (outs Variadic<Relax_Tensor>:$results);
  // Without binder operands; see updateBinders.
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$results, "::llvm::StringRef":$callee,
                                 "::mlir::ValueRange":$args, "::llvm::ArrayRef<::tir::Expr>":$sizes), [{
    build($_builder, $_state, results, callee, args, sizes, ::mlir::ValueRange());
  }]>];
  let assemblyFormat = [{
    $callee `` custom<Derived>($derived) `(` $args `)` `` custom<Sizes>($sizes)
    `` custom<Binders>($binders, type($binders)) attr-dict
    `:` custom<GraphTypes>(type($args)) `->` custom<GraphTypes>(type($results))
  }];
  let hasVerifier = 1;
}
