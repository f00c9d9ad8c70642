// The steps of a schedule, as ops of the transform dialect.

include "ir/tir/base.td"
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Handle : Type<CPred<"::llvm::isa<::mlir::transform::AnyOpType>($_self)">, "handle">,
             BuildableType<"::mlir::transform::AnyOpType::get($_builder.getContext())">;
def Knob : Type<CPred<"::llvm::isa<::mlir::transform::AnyParamType>($_self)">, "knob">,
           BuildableType<"::mlir::transform::AnyParamType::get($_builder.getContext())">;

// An integer attribute that is `kFromKnob` stands for the value of the step's next knob.
class Step<string mnemonic, list<Trait> traits = []>
    : Op<Transform_Dialect, "tir." # mnemonic, !listconcat(traits, [
        DeclareOpInterfaceMethods<TransformOpInterface>, MemoryEffectsOpInterface,
        OpAsmOpInterface])> {
  let cppNamespace = "::tir::steps";
  let extraClassDeclaration = [{
    void getEffects(::llvm::SmallVectorImpl<::mlir::MemoryEffects::EffectInstance> &effects) {
      getStepEffects(*this, effects);
    }
    void getAsmResultNames(::mlir::OpAsmSetValueNameFn setName) { nameHandles(*this, setName); }
  }];
}

class FindStep<string mnemonic> : Step<mnemonic> {
  let arguments = (ins StrAttr:$name, OptionalAttr<FlatSymbolRefAttr>:$function,
                       Optional<Handle>:$scope);
  let results = (outs Handle:$found);
  let assemblyFormat = "$name (`in` $function^)? (`inside` $scope^)? attr-dict";
}

class LoopStep<string mnemonic> : Step<mnemonic> {
  let arguments = (ins Handle:$loop);
  let assemblyFormat = "$loop attr-dict";
}

class BlockStep<string mnemonic> : Step<mnemonic> {
  let arguments = (ins Handle:$block);
  let assemblyFormat = "$block attr-dict";
}

class MoveStep<string mnemonic> : Step<mnemonic> {
  let arguments = (ins Handle:$block, Handle:$loop);
  let assemblyFormat = "$block `,` $loop attr-dict";
}

def FindBlockOp : FindStep<"find_block"> {
  let summary = "Finds the one block of a name";
  let description = [{
    Looks in every function, unless `in` names one or `inside` gives a loop or function.

    ```mlir
    %c = transform.tir.find_block "C" in @matmul
    ```
  }];
}

def FindLoopOp : FindStep<"find_loop"> {
  let summary = "Finds the one loop whose variable has a name";
  let description = [{
    Looks in every function, unless `in` names one or `inside` gives a loop or function.

    ```mlir
    %k = transform.tir.find_loop "k" inside %i
    ```
  }];
}

def LoopsAroundOp : Step<"loops_around"> {
  let summary = "Finds all the loops around a block or loop, outermost first";
  let description = [{
    ```mlir
    %i, %j = transform.tir.loops_around %c
    ```
  }];
  let arguments = (ins Handle:$statement);
  let results = (outs Variadic<Handle>:$loops);
  let assemblyFormat = "$statement `` custom<NamedResults>(type($loops)) attr-dict";
}

def KnobOp : Step<"knob"> {
  let summary = "A named choice among integers, with a default";
  let description = [{
    Steps take it in place of an integer. `tir-compile --knob=rows=4` sets it, as does
    `--tir-apply-schedule=knobs=rows=4`.

    ```mlir
    %rows = transform.tir.knob "rows" = 6 of [4, 6, 8]
    ```
  }];
  let arguments = (ins StrAttr:$name, I64Attr:$value, DenseI64ArrayAttr:$choices);
  let results = (outs Knob:$knob);
  let assemblyFormat = "$name `=` $value `of` $choices attr-dict";
  let hasVerifier = 1;
}

def TileOp : Step<"tile"> {
  let summary = "Wraps a block in loops that step along its axes, and narrows its box";
  let description = [{
    Yields a loop for each entry, outermost first. An axis may come more than once, and a size need
    not divide it: the last box is then smaller.

    ```mlir
    %i, %j, %k = transform.tir.tile %c [i by 6, j by 16, k by 1]
    ```
  }];
  let arguments = (ins Handle:$block, Tir_ExprList:$axes, DenseI64ArrayAttr:$sizes,
                       Variadic<Knob>:$knobs);
  let results = (outs Variadic<Handle>:$loops);
  let assemblyFormat = "$block custom<Tiles>($axes, $sizes, $knobs, type($loops)) attr-dict";
  let hasVerifier = 1;
}

def VectorizeOp : Step<"vectorize"> {
  let summary = "Makes a block's box unrolled code, with one axis in vectors";
  let description = [{
    Every axis needs a constant bound, and the box holds at most 256 vectors.

    ```mlir
    transform.tir.vectorize %c along j by 16
    ```
  }];
  let arguments = (ins Handle:$block, Tir_Expr:$axis, I64Attr:$lanes, Optional<Knob>:$knob);
  let assemblyFormat = [{
    $block `along` custom<Axis>($axis) `by` custom<Integer>($lanes, $knob) attr-dict
  }];
}

def SplitOp : Step<"split"> {
  let summary = "Splits a serial loop in two";
  let description = [{
    Yields the inner loop, of at most that many iterations. The given loop becomes the outer one.

    ```mlir
    %k_in = transform.tir.split %k by 4
    ```
  }];
  let arguments = (ins Handle:$loop, I64Attr:$factor, Optional<Knob>:$knob);
  let results = (outs Handle:$inner);
  let assemblyFormat = "$loop `by` custom<Integer>($factor, $knob) attr-dict";
}

def FuseOp : Step<"fuse"> {
  let summary = "Makes a loop run the iterations of the loop that it holds, and erases that";
  let description = [{
    ```mlir
    transform.tir.fuse %i, %j
    ```
  }];
  let arguments = (ins Handle:$outer, Handle:$inner);
  let assemblyFormat = "$outer `,` $inner attr-dict";
}

def ReorderOp : Step<"reorder"> {
  let summary = "Puts loops of one perfect nest in an order, outermost first";
  let description = [{
    Loops of the nest that are not given keep their places.

    ```mlir
    transform.tir.reorder %k, %i
    ```
  }];
  let arguments = (ins Variadic<Handle>:$loops);
  let assemblyFormat = "$loops attr-dict";
}

def ParallelOp : LoopStep<"parallel"> {
  let summary = "Shares a loop's iterations among threads, if they are proved independent";
  let description = [{
    ```mlir
    transform.tir.parallel %i
    ```
  }];
}

def UnrollOp : LoopStep<"unroll"> {
  let summary = "Unrolls a loop of at most 256 iterations";
  let description = [{
    ```mlir
    transform.tir.unroll %k_in
    ```
  }];
}

def BindOp : Step<"bind"> {
  let summary = "Makes a loop parallel, and gives its iterations to the blocks or threads of a GPU";
  let description = [{
    The ids are `block.x` to `block.z` and `thread.x` to `thread.z`, each once in a nest. A loop over
    threads needs a constant extent. The id is kept as the annotation `tir.bind`; a CPU runs the loop
    as any parallel one.

    ```mlir
    transform.tir.bind %i to "block.x"
    ```
  }];
  let arguments = (ins Handle:$loop, StrAttr:$id);
  let assemblyFormat = "$loop `to` $id attr-dict";
}

def ComputeAtOp : MoveStep<"compute_at"> {
  let summary = "Moves a block into a later loop, narrowed to what an iteration needs";
  let description = [{
    A reducing block takes its fill along, and a buffer that only the loop then uses shrinks.

    ```mlir
    transform.tir.compute_at %producer, %i
    ```
  }];
}

def ReverseComputeAtOp : MoveStep<"reverse_compute_at"> {
  let summary = "Moves a block into an earlier loop, narrowed to what an iteration has finished";
  let description = [{
    ```mlir
    transform.tir.reverse_compute_at %relu, %j
    ```
  }];
}

def InlineOp : BlockStep<"inline"> {
  let summary = "Substitutes a block into its readers, and erases it with its buffer";
  let description = [{
    ```mlir
    transform.tir.inline %producer
    ```
  }];
}

def ReverseInlineOp : BlockStep<"reverse_inline"> {
  let summary = "Computes a block in place of the one whose result it alone reads, and erases that";
  let description = [{
    ```mlir
    transform.tir.reverse_inline %consumer
    ```
  }];
}

def CacheReadOp : Step<"cache_read"> {
  let summary = "Makes a block read a local copy of a buffer";
  let description = [{
    The buffer is an argument, given by name, or that of a load, counted from 0. Yields the block that
    copies: in each iteration of the loop, or without one, just before the block.

    ```mlir
    %panel = transform.tir.cache_read %c of "b" at %j
    %rows = transform.tir.cache_read %c load 0
    ```
  }];
  let arguments = (ins Handle:$block, OptionalAttr<StrAttr>:$argument,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$load,
                       Optional<Handle>:$loop);
  let results = (outs Handle:$copy);
  let assemblyFormat = "$block (`of` $argument^)? (`load` $load^)? (`at` $loop^)? attr-dict";
  let hasVerifier = 1;
}

def CacheWriteOp : Step<"cache_write"> {
  let summary = "Makes a block write a local buffer";
  let description = [{
    Yields the block that copies it back: in each iteration of the loop, or without one, just after
    the block. The buffer starts as a copy, unless a fill in the same place overwrites it.

    ```mlir
    %store = transform.tir.cache_write %c at %j
    ```
  }];
  let arguments = (ins Handle:$block, Optional<Handle>:$loop);
  let results = (outs Handle:$copy);
  let assemblyFormat = "$block (`at` $loop^)? attr-dict";
}

def ChangeLayoutOp : Step<"change_layout"> {
  let summary = "Gives the allocation that a block writes a layout";
  let description = [{
    ```mlir
    transform.tir.change_layout %panel to [d1 floordiv 16, d0, d1 mod 16]
    ```
  }];
  // Three integers for each dimension in memory, as in `LayoutDim`.
  let arguments = (ins Handle:$block, DenseI64ArrayAttr:$dims, Variadic<Knob>:$knobs);
  let assemblyFormat = "$block `to` custom<LayoutDims>($dims, $knobs) attr-dict";
  let hasVerifier = 1;
}

def PadOp : Step<"pad"> {
  let summary = "Adds unused elements to each dimension of the allocation that a block writes";
  let description = [{
    This keeps rows whose length is a power of two out of one set of the cache.

    ```mlir
    transform.tir.pad %panel by [0, 16]
    ```
  }];
  let arguments = (ins Handle:$block, DenseI64ArrayAttr:$amounts, Variadic<Knob>:$knobs);
  let assemblyFormat = "$block `by` custom<Integers>($amounts, $knobs) attr-dict";
}

def PadInPlaceOp : Step<"pad_in_place"> {
  let summary = "Writes a border around a result, where a block would copy it into a padded buffer";
  let description = [{
    The block must yield a `tir.if` that bounds its axes, and that gives the element of an allocation
    at a constant distance. That allocation grows, blocks called `NAME.border` store what the `else`
    gives, and the readers of the copy read it instead. The block and its buffer are erased.

    ```mlir
    transform.tir.pad_in_place %padding
    ```
  }];
  let arguments = (ins Handle:$block);
  let assemblyFormat = "$block attr-dict";
}

def PrefetchOp : Step<"prefetch"> {
  let summary = "Fetches into the cache what a load reads in the next iteration of a loop";
  let description = [{
    The load, counted from 0, must move on by a constant distance in each iteration, as it does through
    packed panels or along the lines of tiles. The requests are spread evenly over the loops
    inside, so that memory works while the core computes. They take effect in a vectorised block on a CPU.

    ```mlir
    transform.tir.prefetch %c load 1 at %j
    ```
  }];
  let arguments = (ins Handle:$block, ConfinedAttr<I64Attr, [IntNonNegative]>:$load, Handle:$loop);
  let assemblyFormat = "$block `load` $load `at` $loop attr-dict";
}

def StreamOp : Step<"stream"> {
  let summary = "Lets a block's stores go to memory without passing through the caches";
  let description = [{
    This pays for a result that is larger than all caches. It takes effect on a CPU, for whole vectors
    at aligned addresses.

    ```mlir
    transform.tir.stream %copy
    ```
  }];
  let arguments = (ins Handle:$block);
  let assemblyFormat = "$block attr-dict";
}

def FactorReductionOp : Step<"factor_reduction"> {
  let summary = "Splits a reduction into interleaved partial results, and their combination";
  let description = [{
    Yields the block of partial results, which has the new spatial axis `AXIS_part`. The given block
    combines them.

    ```mlir
    %partial = transform.tir.factor_reduction %sum along k by 16
    ```
  }];
  let arguments = (ins Handle:$block, Tir_Expr:$axis, I64Attr:$factor, Optional<Knob>:$knob);
  let results = (outs Handle:$partial);
  let assemblyFormat = [{
    $block `along` custom<Axis>($axis) `by` custom<Integer>($factor, $knob) attr-dict
  }];
}

def SplitReductionOp : Step<"split_reduction"> {
  let summary = "Splits a reduction into partial results of neighbouring terms, as in split-K";
  let description = [{
    Each partial result takes so many values of the axis. Yields the block that computes them, in a
    new loop with an iteration for each. The given block combines them.

    ```mlir
    %partial = transform.tir.split_reduction %c along k by 512
    ```
  }];
  let arguments = (ins Handle:$block, Tir_Expr:$axis, I64Attr:$size, Optional<Knob>:$knob);
  let results = (outs Handle:$partial);
  let assemblyFormat = [{
    $block `along` custom<Axis>($axis) `by` custom<Integer>($size, $knob) attr-dict
  }];
}

def ReindexOp : Step<"reindex"> {
  let summary = "Merges axes of a block into one";
  let description = [{
    The new axis runs through all their points, the last one fastest, and takes its name. Once all
    blocks that use an allocation have merged the same of its dimensions, those merge too. This makes
    a convolution a matrix product.

    ```mlir
    transform.tir.reindex %conv [n, y, x]
    ```
  }];
  let arguments = (ins Handle:$block, Tir_ExprList:$axes);
  let assemblyFormat = "$block custom<Axes>($axes) attr-dict";
}

def CacheFactorOp : Step<"cache_factor"> {
  let summary = "Makes a product read one of its factors from a matrix";
  let description = [{
    The product's own axes index the new buffer, whatever the factor loads and computes. Yields the
    block that fills it, just before the product.

    ```mlir
    %a = transform.tir.cache_factor %c, 0
    ```
  }];
  let arguments = (ins Handle:$block, I64Attr:$factor);
  let results = (outs Handle:$copy);
  let assemblyFormat = "$block `,` $factor attr-dict";
}

def SetScopeOp : Step<"set_scope"> {
  let summary = "Says where a GPU keeps the allocation that a block writes";
  let description = [{
    The scope is "shared" or "registers". Without one, a group's buffer is in registers if each thread
    uses only elements of its own.

    ```mlir
    transform.tir.set_scope %a to "shared"
    ```
  }];
  let arguments = (ins Handle:$block, StrAttr:$scope);
  let assemblyFormat = "$block `to` $scope attr-dict";
}

def DistributeOp : Step<"distribute"> {
  let summary = "Shares a block's points among the threads of a GPU's group";
  let description = [{
    Each entry is a digit of the thread's number, the fastest first: an axis, how many threads share
    it, and how far apart they start. Threads that differ only in an entry with `*` run the same
    points. With `using "mma"` or `using "wgmma"`, tensor cores run the block, and the entries are
    digits of the number of a warp, or of a group of four warps.

    ```mlir
    transform.tir.distribute %y [j 32 by 4, i 8 by 1]
    transform.tir.distribute %c [j 4 by 32, i 2 by 64] using "mma"
    ```
  }];
  // An axis that is no symbol stands for `*`. Each has a count and a stride.
  let arguments = (ins Handle:$block, Tir_ExprList:$axes, DenseI64ArrayAttr:$numbers,
                       Variadic<Knob>:$knobs, OptionalAttr<StrAttr>:$instruction);
  let assemblyFormat = [{
    $block custom<Digits>($axes, $numbers, $knobs) (`using` $instruction^)? attr-dict
  }];
  let hasVerifier = 1;
}

def PipelineOp : Step<"pipeline"> {
  let summary = "Lets a loop's copies to shared memory run ahead of it";
  let description = [{
    The buffers that the copies fill get so many stages. tir derives the waits and barriers.
    `with_loader` asks for a further warp that only requests the copies, from TMA.

    ```mlir
    transform.tir.pipeline %k by 3
    ```
  }];
  let arguments = (ins Handle:$loop, I64Attr:$stages, Optional<Knob>:$knob, UnitAttr:$with_loader);
  let assemblyFormat = [{
    $loop `by` custom<Integer>($stages, $knob) (`with_loader` $with_loader^)? attr-dict
  }];
}

def OnlineSoftmaxOp : Step<"online_softmax"> {
  let summary = "Takes a softmax, and the sums over its weights, through its axis only once";
  let description = [{
    The block is the softmax's maximum. Yields a loop over tiles of its axis. In each, the maximum is
    brought up to date, and the sums so far are rescaled to it.

    ```mlir
    %keys = transform.tir.online_softmax %max by 64
    ```
  }];
  let arguments = (ins Handle:$block, I64Attr:$size, Optional<Knob>:$knob);
  let results = (outs Handle:$loop);
  let assemblyFormat = "$block `by` custom<Integer>($size, $knob) attr-dict";
}

def TensorizeOp : Step<"tensorize"> {
  let summary = "Replaces a block by the implementation of an intrinsic that it matches";
  let description = [{
    An intrinsic is two `tir.func` with the same arguments of constant shape, beside the schedule or
    in the input. The first describes it by plain blocks, which must match this block and those just
    before it, up to names and offsets. The statements of the second, by default the same, take their
    place. That the two compute the same is the author's promise.

    ```mlir
    transform.tir.tensorize %c as @product_4x16 using @fast_product_4x16
    ```
  }];
  let arguments = (ins Handle:$block, FlatSymbolRefAttr:$description,
                       OptionalAttr<FlatSymbolRefAttr>:$implementation);
  let assemblyFormat = "$block `as` $description (`using` $implementation^)? attr-dict";
}

def AnnotateOp : Step<"annotate"> {
  let summary = "Attaches a checked annotation to a block or loop";
  let description = [{
    ```mlir
    transform.tir.annotate %c "tir.tile_sizes" = [%rows, 32, 1]
    ```
  }];
  let arguments = (ins Handle:$target, StrAttr:$key, AnyAttr:$value, Variadic<Knob>:$knobs);
  let assemblyFormat = "$target $key `=` custom<AnnotationValue>($value, $knobs) attr-dict";
}

def RemoveAnnotationOp : Step<"remove_annotation"> {
  let summary = "Removes an annotation that the schedule honours by its own steps";
  let description = [{
    ```mlir
    transform.tir.remove_annotation %c "tir.tile_sizes"
    ```
  }];
  let arguments = (ins Handle:$target, StrAttr:$key);
  let assemblyFormat = "$target $key attr-dict";
}

def ApplyRulesOp : Step<"apply_rules"> {
  let summary = "Applies the target's default rules to the blocks that have no schedule yet";
  let description = [{
    Takes every function, unless `in` names one. Later steps can refine the result.

    ```mlir
    transform.tir.apply_rules in @matmul
    ```
  }];
  let arguments = (ins OptionalAttr<FlatSymbolRefAttr>:$function);
  let assemblyFormat = "(`in` $function^)? attr-dict";
}
