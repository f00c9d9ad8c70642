// Runs one step: turns its handles and knobs into ops and integers, and its refusal into an error.

#ifndef TIR_PASSES_SCHEDULE_SCRIPT_STEP_RUNNER_H_
#define TIR_PASSES_SCHEDULE_SCRIPT_STEP_RUNNER_H_

#include <type_traits>

#include "mlir/IR/IRMapping.h"

#include "ir/tir/assertion.h"
#include "passes/schedule/schedule.h"
#include "passes/schedule/script/ops.h"

namespace tir::steps {

/// What the steps keep of a function, so that none has to read all of it.
struct Kernel {
  explicit Kernel(FuncOp function) : schedule(function), facts(function) {}

  Schedule schedule;
  FactCount facts;
};

/// Keeps the first error. After one, what the getters return is null or meaningless, and `apply`
/// does nothing, so a step needs no checks between its calls.
class StepRunner {
public:
  StepRunner(mlir::Operation *step, mlir::transform::TransformRewriter &rewriter,
             mlir::transform::TransformResults &results, mlir::transform::TransformState &state);

  bool hasFailed() const { return error.has_value(); }
  /// Refuses the step, with a note at `obstacle` if there is one.
  mlir::Diagnostic &refuse(const llvm::Twine &reason, mlir::LocationAttr obstacle = {});
  /// Runs code that reports errors by itself, and makes the first of them the step's refusal.
  bool capture(llvm::function_ref<mlir::LogicalResult()> code);

  /// Each is null for a null handle.
  mlir::Operation *getOp(mlir::Value handle);
  BlockOp getBlock(mlir::Value handle);
  ForOp getLoop(mlir::Value handle);
  /// With the step's knobs in place of `kFromKnob`, in order.
  int64_t resolve(int64_t value);
  llvm::SmallVector<int64_t> resolve(llvm::ArrayRef<int64_t> values);
  /// The functions of the input, or the one of this name.
  llvm::SmallVector<FuncOp> getFunctions(mlir::FlatSymbolRefAttr name);

  Kernel &getKernel(FuncOp target);
  /// For a step that changes the function other than through its kernel.
  void forgetKernel(FuncOp target);

  /// Says that the step reads and changes only the nests of loops that hold its handles. Any other
  /// is also rehearsed with the statements that share the buffers of its blocks.
  StepRunner &staysInNest() {
    isLocal = true;
    return *this;
  }

  /// Says how many of the statements just before its block the step may take along.
  StepRunner &looksBack(size_t count) {
    numBefore = count;
    return *this;
  }

  /// Calls a primitive on the function of the step's handles, and yields what it returns.
  template <typename Primitive, typename... Arguments>
  mlir::DiagnosedSilenceableFailure apply(Primitive primitive, Arguments &&...arguments) {
    auto onCopy = [&](Schedule &schedule, const mlir::IRMapping &copies) {
      return mlir::LogicalResult((schedule.*primitive)(findCopy(copies, arguments)...));
    };
    if (hasFailed() || !checkOnce(function))
      return finish();
    auto &[schedule, facts] = getKernel(function);
    auto inUse = facts.use();
    if (!rehearse(function, onCopy))
      return finish();
    schedule.setListener(listener);
    auto result = (schedule.*primitive)(arguments...);
    if (failed(result))
      refuse(schedule.getRefusal().reason, schedule.getRefusal().loc);
    else
      yield(result);
    return finish();
  }

  using Take = llvm::function_ref<mlir::LogicalResult(Schedule &, const mlir::IRMapping &)>;
  /// Takes a step on a copy of what it concerns in the function, and refuses it unless that works
  /// and leaves valid IR.
  bool rehearse(FuncOp target, Take take);

  /// Establishes what the primitives' proofs rely on, before the first step on a function.
  bool checkOnce(FuncOp target);
  mlir::RewriterBase::Listener *getListener() const { return listener; }
  void yield(mlir::Operation *op) { yielded.push_back(op); }
  mlir::DiagnosedSilenceableFailure finish();

private:
  template <typename T>
  static T findCopy(const mlir::IRMapping &copies, T argument) {
    if constexpr (llvm::is_one_of<T, BlockOp, ForOp>::value) {
      return argument ? llvm::cast<T>(copies.lookup(argument.getOperation())) : argument;
    } else {
      if constexpr (std::is_same_v<T, llvm::SmallVector<ForOp>>)
        for (ForOp &loop : argument)
          loop = findCopy(copies, loop);
      return argument;
    }
  }

  bool rehearseOn(FuncOp target, llvm::ArrayRef<mlir::Operation *> ops, Take take);

  void yield(mlir::LogicalResult) {}
  template <typename Op>
  void yield(const mlir::FailureOr<Op> &op) {
    yield(Op(*op).getOperation());
  }
  void yield(const mlir::FailureOr<llvm::SmallVector<ForOp>> &loops) {
    llvm::append_range(yielded, *loops);
  }
  template <typename Op>
  Op getStatement(mlir::Value handle, llvm::StringRef kind);

  mlir::Operation *step;
  mlir::RewriterBase::Listener *listener;
  mlir::transform::TransformResults &results;
  mlir::transform::TransformState &state;
  FuncOp function;
  /// The blocks and loops of the step's handles.
  llvm::SmallVector<mlir::Operation *> statements;
  bool isLocal = false;
  /// A block takes its fill along.
  size_t numBefore = 1;
  llvm::SmallVector<mlir::Value> unusedKnobs;
  llvm::SmallVector<mlir::Operation *> yielded;
  std::optional<mlir::Diagnostic> error;
};

} // namespace tir::steps

#endif // TIR_PASSES_SCHEDULE_SCRIPT_STEP_RUNNER_H_
