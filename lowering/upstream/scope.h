// Emits index arithmetic, loops and branches, by what is known at each place of a function.

#ifndef TIR_LOWERING_UPSTREAM_SCOPE_H_
#define TIR_LOWERING_UPSTREAM_SCOPE_H_

#include <tuple>

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"

#include "ir/target/description.h"
#include "ir/tir/ops.h"
#include "ir/tir/scope.h"

namespace tir::upstream {

using Values = llvm::SmallVector<mlir::Value>;

/// What a buffer of the source became.
struct Buffer {
  mlir::Value memory;
  /// Gives the strides. A stack buffer's may be larger than its type in the source.
  BufferType type;
  /// The number of elements that a vector may span beyond its active lanes, if that is allowed.
  int64_t capacity = 0;
  /// The function's or parallel loop's body whose stack holds it, if one does.
  mlir::Block *frame = nullptr;
  /// Whether the memory holds only the running thread's part, so that the first index is ignored.
  bool isPerThread = false;
  /// Likewise, but the part is given by a Distribution; see Emitter::ownIndices.
  bool isDistributed = false;
  /// See kSwizzle.
  int64_t swizzleBytes = 0;
  /// The resolved offset of the stage that is in use, or null.
  Expr stageOffset;
};

struct Kernel;

/// The state of lowering one function.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  Emitter(FuncOp source, const TargetDescription &target, bool reference);

  /// Gives a loop variable or an axis of the source its value, until it is defined again.
  void define(Expr variable, Expr value) { definitions[variable] = value; }
  /// The symbol that counts the iterations of an emitted loop at this depth.
  Expr getCounter(unsigned depth);
  /// A symbol that nothing else uses, for a size that comes from data.
  Expr newSize() { return Expr::symbol(getContext(), names.claim("size")); }

  const TargetDescription &target;
  const bool reference;
  /// The symbol for the position in a vector.
  Expr lane;
  Substitution definitions;
  /// For each axis of a distributed block: which of the thread's own positions it stands at.
  Substitution ownIndices;
  mlir::IRMapping scalars;
  llvm::DenseMap<mlir::Value, Buffer> buffers;
  /// The body of the function or parallel loop that is being emitted.
  mlir::Block *frame = nullptr;
  /// Null outside a launch.
  Kernel *kernel = nullptr;
  /// How many times unrolled loops repeat the code that is being emitted.
  int64_t copies = 1;
  /// Whether an error has been reported. Lowering goes on, and its result is thrown away.
  bool hasFailed = false;

private:
  NameScope names;
  llvm::SmallVector<Expr> counters;
};

/// A stretch of emitted code, with the facts that hold in it and the values that dominate it.
///
/// An expression is *resolved* if it speaks only of the function's symbols, counters and the lane.
/// The facts hold whenever the code runs, whichever lanes are active.
class Scope {
public:
  /// An expression or an offset, a memref, the width and count of lanes, and a mask.
  using Key = std::tuple<Expr, mlir::Value, int64_t, int64_t, mlir::Value>;
  using LoopBody = llvm::function_ref<Values(Scope &, Expr iteration, Values carried)>;
  using Branch = llvm::function_ref<Values(Scope &)>;

  explicit Scope(Emitter &emitter) : emitter(emitter) {}
  /// A scope whose facts and values end with it.
  Scope nest() const { return {emitter, this, analyzer}; }
  /// One that computes anew all but the symbols, so that a kernel has few arguments.
  Scope nestWithSymbolsOnly() const;

  Emitter &getEmitter() const { return emitter; }
  const Analyzer &getAnalyzer() const { return analyzer; }
  /// What holds in each of the first `lanes` lanes.
  Analyzer getAnalyzer(int64_t lanes) const;

  Expr resolve(Expr expr, int64_t lanes = 0) const;
  Expr resolveExtent(Range range) const { return resolve(range.getExtent()); }
  /// The resolved inequalities that are not proved, or nothing if one cannot hold.
  std::optional<llvm::SmallVector<Expr>> resolveCondition(llvm::ArrayRef<Expr> nonNegative,
                                                          int64_t lanes = 0) const;

  void bindSymbol(Expr symbol, mlir::Value value) { remember({symbol, {}, 0, 0, {}}, value); }
  /// Names a value that lies in `[0, count)`.
  Expr bindCounter(Expr count, mlir::Value value);
  void assume(llvm::ArrayRef<Expr> nonNegative);

  /// The `index` value of a resolved expression without the lane.
  mlir::Value emit(Expr expr);
  mlir::Value emit(int64_t value) { return emit(emitter.lane.withValue(value)); }
  /// Whether all of these resolved expressions are at least 0.
  mlir::Value emitCondition(llvm::ArrayRef<Expr> nonNegative);

  /// Runs `body` `count` times. Loops that cannot or need not be unrolled become `scf.for`.
  Values loop(Expr count, bool unroll, Values carried, LoopBody body);
  /// Likewise for each value of a variable of the source.
  Values loop(Expr variable, Range range, bool unroll, Values carried,
              llvm::function_ref<Values(Scope &, Values)> body);
  /// Runs one side, by a condition without the lane. The sides give values of the same types.
  Values branch(llvm::ArrayRef<Expr> nonNegative, Branch then, Branch otherwise = {});

  mlir::Value lookup(const Key &key) const;
  mlir::Value remember(const Key &key, mlir::Value value) { return values[key] = value; }

private:
  Scope(Emitter &emitter, const Scope *parent, Analyzer analyzer)
      : emitter(emitter), parent(parent), analyzer(std::move(analyzer)) {}

  mlir::Value compute(Expr expr);
  mlir::Value computeSum(Expr sum);
  mlir::Value computeBeforeThreads(Expr sum);
  mlir::Value computeDivision(Expr division);
  template <typename Op>
  mlir::Value createWithoutOverflow(mlir::Value a, mlir::Value b);

  Emitter &emitter;
  const Scope *parent = nullptr;
  bool inheritsOnlySymbols = false;
  Analyzer analyzer;
  llvm::DenseMap<Key, mlir::Value> values;
};

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_SCOPE_H_
