// The schedule primitives: steps that change how a function computes, and never what.

#ifndef TIR_PASSES_SCHEDULE_SCHEDULE_H_
#define TIR_PASSES_SCHEDULE_SCHEDULE_H_

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mlir/IR/PatternMatch.h"

#include "ir/tir/ops.h"
#include "passes/analysis/footprint.h"
#include "passes/schedule/knobs.h"

namespace tir {

/// One loop of a tiling: it steps along an axis, `size` at a time.
struct TileLoop {
  Expr axis;
  int64_t size;
};

/// A digit of a thread's number: its `count` values lie `stride` apart along an axis. If that is
/// null, they run the same points.
struct ThreadDigit {
  Expr axis;
  int64_t count;
  int64_t stride = 1;
};

/// Why a step was not taken, and the op that stood in its way.
struct Refusal {
  std::string reason;
  mlir::LocationAttr loc;
};

/// A step that was taken, as the transform op `transform.tir.NAME` would spell it. Operands and
/// results are numbers of blocks and loops, counted in the order in which steps yield them.
struct Step {
  llvm::StringRef name;
  llvm::SmallVector<unsigned> operands;
  llvm::SmallVector<mlir::NamedAttribute> attributes;
  unsigned numResults;
};

class TrialMove;

/// The names of a function's blocks and symbols, with the statements that have them. Unlike in a
/// `NameScope`, a name is free again once its last holder is gone, so a refused step uses none up.
/// The function is read at the first question, and from then on each change must be reported.
class NameIndex {
public:
  enum Kind { Blocks, Symbols };

  explicit NameIndex(FuncOp function) : function(function) {}

  /// The blocks of this name, or the statements that bind this symbol, in no order.
  llvm::SmallVector<mlir::Operation *> find(Kind kind, llvm::StringRef name);
  /// The first of `hint`, `hint_1`, `hint_2` and so on that nothing has.
  std::string findUnused(Kind kind, const llvm::Twine &hint);

  /// Each takes one statement, without those in it. A block has the names of its lets.
  void update(mlir::Operation *statement);
  void remove(mlir::Operation *statement);
  /// Updates a statement and all those in it.
  void updateAll(mlir::Operation *statement);

private:
  /// Of one stem. Those up to `tried` are taken, unless they are among `maybeFree`.
  struct Suffixes {
    unsigned tried = 0;
    std::set<unsigned> maybeFree;
  };

  void readOnce();

  FuncOp function;
  bool isRead = false;
  llvm::StringMap<llvm::SmallPtrSet<mlir::Operation *, 1>> holders[2];
  llvm::StringMap<Suffixes> suffixes[2];
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<std::pair<Kind, llvm::StringRef>, 2>> held;
};

/// Applies primitives to a function. Each either proves itself legal and is recorded, or fails and
/// leaves the function as it was. Blocks and loops change in place, so they stay valid unless a
/// step says that it erases them.
///
/// The proofs take the function's accesses to be in bounds or marked `checked`, and its blocks to
/// be free of races, as `tir-check-accesses` ensures. No step changes what is printed or which
/// impure externals are called, nor their order, nor how many of them come before a failure.
class Schedule {
public:
  static constexpr int64_t kMaxTileSize = 1 << 20;

  /// The listener hears of each op that a step is about to erase.
  explicit Schedule(FuncOp function, mlir::RewriterBase::Listener *listener = nullptr)
      : function(function), listener(listener), names(function) {}

  FuncOp getFunction() const { return function; }
  /// Returns the one that it replaces.
  mlir::RewriterBase::Listener *setListener(mlir::RewriterBase::Listener *other) {
    return std::exchange(listener, other);
  }
  NameIndex &getNames() { return names; }
  /// For code that has changed the function other than by a step.
  void forgetNames() { names = NameIndex(function); }
  /// Of the last step that failed.
  const Refusal &getRefusal() const { return refusal; }
  llvm::ArrayRef<Step> getSteps() const { return steps; }

  /// How a rule declares a knob. The result is the value chosen for it, if that is among the
  /// options, and otherwise the usual one. Each value must give the same results.
  int64_t choose(BlockOp block, llvm::StringRef word, int64_t usual, std::vector<int64_t> options,
                 int64_t extent = 0);
  bool chooseWhether(BlockOp block, llvm::StringRef word, bool usual) {
    return choose(block, word, usual, {0, 1});
  }
  void setChoices(Choices given) { choices = std::move(given); }
  /// Those that rules have declared so far.
  const std::vector<Knob> &getKnobs() const { return knobs; }

  /// Wraps the block in loops, outermost first, and narrows its box. An axis may come more than
  /// once.
  mlir::FailureOr<llvm::SmallVector<ForOp>> tile(BlockOp block, llvm::ArrayRef<TileLoop> loops);
  /// Makes the box unrolled code, with `lanes` values of `axis` in each vector.
  mlir::LogicalResult vectorize(BlockOp block, Expr axis, int64_t lanes);

  /// Returns a new inner loop of at most `factor` iterations; `loop` becomes the outer one.
  mlir::FailureOr<ForOp> split(ForOp loop, int64_t factor);
  /// Makes `outer` run the iterations of both loops, and erases `inner`.
  mlir::LogicalResult fuse(ForOp outer, ForOp inner);
  /// Puts loops of one perfect nest in this order, outermost first, in the places that they hold.
  mlir::LogicalResult reorder(llvm::ArrayRef<ForOp> loops);
  mlir::LogicalResult parallel(ForOp loop);
  mlir::LogicalResult unroll(ForOp loop);
  /// Makes the loop parallel, over a GPU id such as "block.x" or "thread.y".
  mlir::LogicalResult bind(ForOp loop, llvm::StringRef id);

  /// Shares the block's points among the threads of a GPU's group. With an `instruction`, "mma" or
  /// "wgmma", the digits are those of the warps or warp groups that run it.
  mlir::LogicalResult distribute(BlockOp block, llvm::ArrayRef<ThreadDigit> digits,
                                 llvm::StringRef instruction = "");
  /// Lets the copies to shared memory in the loop's body run `stages - 1` iterations ahead. With
  /// `hasLoader`, a further warp requests them from TMA.
  mlir::LogicalResult pipeline(ForOp loop, int64_t stages, bool hasLoader = false);
  /// Says where a GPU keeps the allocation that the block writes: in "shared" memory or
  /// "registers".
  mlir::LogicalResult setScope(BlockOp block, llvm::StringRef scope);

  /// Merges axes into one, which runs through all their points and takes the name of the last. Once
  /// all blocks that use an allocation have merged the same of its dimensions, those merge too.
  mlir::LogicalResult reindex(BlockOp block, llvm::ArrayRef<Expr> axes);
  /// Whether that step would succeed.
  mlir::LogicalResult checkReindex(BlockOp block, llvm::ArrayRef<Expr> axes);
  /// Takes a softmax, and the sums over its weights, through its axis once, in tiles of `size`.
  mlir::FailureOr<ForOp> onlineSoftmax(BlockOp maximum, int64_t size);

  /// Moves a block, with its fill, into a later loop, and narrows it to what an iteration needs.
  mlir::LogicalResult computeAt(BlockOp producer, ForOp loop);
  /// Moves a block into an earlier loop, and narrows it to what an iteration has finished.
  mlir::LogicalResult reverseComputeAt(BlockOp consumer, ForOp loop);
  /// Substitutes a block into its readers, and erases it with its buffer.
  mlir::LogicalResult inlineBlock(BlockOp producer);
  /// Computes `consumer` in place of the block whose result it alone reads, and erases that block.
  mlir::LogicalResult reverseInline(BlockOp consumer);

  /// Makes the block read a copy of the buffer of its load number `load`, and returns the block
  /// that copies: in each iteration of `loop`, or if that is null, just before the block.
  mlir::FailureOr<BlockOp> cacheRead(BlockOp block, unsigned load, ForOp loop = {});
  /// Makes the block write a local buffer, and returns the block that copies it back: in each
  /// iteration of `loop`, or if that is null, just after the block.
  mlir::FailureOr<BlockOp> cacheWrite(BlockOp block, ForOp loop = {});

  /// Makes a product read its factor 0 or 1 from a buffer that the product's own axes index, and
  /// returns the block that fills that, just before it.
  mlir::FailureOr<BlockOp> cacheFactor(BlockOp block, int64_t number);

  /// Spreads over each iteration of `loop` requests for the memory that the block's load number
  /// `load` reads in the next one.
  mlir::LogicalResult prefetch(BlockOp block, unsigned load, ForOp loop);
  /// Lets the block's stores go to memory without passing through the caches.
  mlir::LogicalResult stream(BlockOp block);

  /// Gives the allocation that the block writes a layout.
  mlir::LogicalResult changeLayout(BlockOp block, LayoutAttr layout);
  /// Adds unused elements to each dimension of the allocation that the block writes.
  mlir::LogicalResult pad(BlockOp block, llvm::ArrayRef<int64_t> amounts);
  /// Replaces a block that copies a finished allocation into a padded one, and that buffer, with
  /// blocks that write the border around the first.
  mlir::LogicalResult padInPlace(BlockOp padding);

  /// Reduces `axis` into `factor` interleaved partial results by a new block, which is returned.
  /// `block` then combines those.
  mlir::FailureOr<BlockOp> factorReduction(BlockOp block, Expr axis, int64_t factor);

  /// Likewise, but each partial result takes `size` neighbours along the axis. The new block stands
  /// in a loop over those, with its fill.
  mlir::FailureOr<BlockOp> splitReduction(BlockOp block, Expr axis, int64_t size);

  /// Erases the block, and as many before it as `description` holds beyond one, for the statements
  /// of `implementation`. The bounds of both functions must have been checked.
  mlir::LogicalResult tensorize(BlockOp block, FuncOp description, FuncOp implementation);

  /// Attaches an annotation. One that is not valid is also reported as an error.
  mlir::LogicalResult annotate(mlir::Operation *op, llvm::StringRef key, mlir::Attribute value);
  void removeAnnotation(BlockOp block, mlir::StringAttr key);

  /// For a rule that has written other statements in place of this one. Nothing is proved, and the
  /// names are forgotten.
  void erase(mlir::Operation *op);

private:
  /// Erases an op for a step.
  void discard(mlir::Operation *op);
  mlir::LogicalResult refuse(mlir::Operation *obstacle, const llvm::Twine &reason);
  /// Records a step. An operand that no step has yielded is first found by its name.
  void record(llvm::StringRef name, llvm::ArrayRef<mlir::Operation *> operands,
              llvm::ArrayRef<mlir::NamedAttribute> attributes = {},
              llvm::ArrayRef<mlir::Operation *> results = {});

  /// Names that no symbol, or no block, of the function has.
  Expr makeVariable(const llvm::Twine &hint);
  std::string makeBlockName(const llvm::Twine &hint);

  mlir::LogicalResult checkPlainBlock(BlockOp block);
  mlir::LogicalResult checkAxesMayChange(BlockOp block);
  mlir::LogicalResult checkFactoring(BlockOp block, Expr axis, int64_t size);
  mlir::LogicalResult checkAccessesKnown(BlockOp block);
  mlir::FailureOr<LoadOp> getLoad(BlockOp block, unsigned position);
  mlir::FailureOr<AllocOp> getOwnAllocation(BlockOp block);
  mlir::LogicalResult checkParallelLoops(mlir::Operation *op);
  /// That nobody outside can tell whether the block runs before or after these statements.
  mlir::LogicalResult checkMayPass(BlockOp block, llvm::ArrayRef<mlir::Operation *> passed);
  /// That what a step is about to put in `op` is within the limits of the IR.
  mlir::LogicalResult checkExprs(mlir::Operation *op, llvm::ArrayRef<Expr> exprs);
  mlir::LogicalResult checkSubstitution(mlir::Operation *op, const Substitution &values);
  mlir::LogicalResult checkBufferType(mlir::Operation *op, llvm::ArrayRef<Expr> shape,
                                      mlir::Type elementType, LayoutAttr layout = {});
  mlir::FailureOr<llvm::SmallVector<ForOp>> getLoopsDownTo(BlockOp block, ForOp loop);
  /// Returns the buffers that the loop computes for the consumer.
  mlir::FailureOr<llvm::SmallVector<mlir::Value>> moveConsumer(BlockOp consumer, ForOp loop,
                                                               TrialMove &trial);
  mlir::LogicalResult checkInlinable(BlockOp producer);
  void substituteIntoReaders(BlockOp producer);
  BlockOp createCopy(mlir::OpBuilder &builder, BlockOp model, llvm::StringRef role,
                     llvm::ArrayRef<Expr> indices, const Box &box, mlir::Value from,
                     mlir::Value to);

  FuncOp function;
  mlir::RewriterBase::Listener *listener;
  NameIndex names;
  Refusal refusal;
  std::vector<Step> steps;
  llvm::DenseMap<mlir::Operation *, unsigned> numbers;
  unsigned numYielded = 0;
  Choices choices;
  std::vector<Knob> knobs;
  llvm::StringMap<int64_t> timesAsked;
};

/// The block without loads or a combiner that last writes the destination of a reducing block
/// before it, if there is one.
BlockOp findFill(BlockOp block);

} // namespace tir

#endif // TIR_PASSES_SCHEDULE_SCHEDULE_H_
