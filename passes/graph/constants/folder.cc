// Compiles the ops to fold as one module, and runs it a batch at a time, so that only a small part
// of the weights is in memory twice.

#include "passes/graph/constants/folder.h"

#include <deque>
#include <string>

#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/Threading.h"

#include "ir/annotations/survival.h"
#include "ir/relax/dataflow.h"
#include "ir/tir/constants.h"
#include "ir/tir/weight_store.h"
#include "lowering/operators/legalize.h"
#include "passes/graph/deduplicate_kernels.h"
#include "support/remarks.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {
namespace {

/// LLVM's time grows with the square of a function's arguments.
constexpr size_t kMaxBatchOps = 512;
/// A batch ends with the op whose results bring it past this size.
constexpr int64_t kBatchBytes = 16 << 20;
/// Batches run at the same time while their sizes stay within this.
constexpr int64_t kConcurrentBytes = 96 << 20;

/// Consecutive ops, which become one function.
struct Batch {
  SetVector<Operation *> ops;
  int64_t bytes = 0;
  std::string function;
  /// Uses and not values, since earlier batches replace their results.
  SmallVector<OpOperand *> inputs;
  /// What is used outside the batch.
  SmallVector<Value> results;

  /// After it has run, one of these is set.
  std::optional<SmallVector<Attribute>> values;
  std::string error;

  bool isReady() const {
    return llvm::all_of(inputs, [](OpOperand *input) { return bool(getConstant(input->get())); });
  }
};

/// Leaves out the ops that depend on one that could not be folded.
std::deque<Batch> formBatches(ArrayRef<Operation *> candidates) {
  std::deque<Batch> batches;
  DenseSet<Operation *> taken;
  auto isKnown = [&](Value operand) {
    return getConstant(operand) ||
           taken.contains(relax::lookThroughDataflow(operand).getDefiningOp());
  };
  for (Operation *op : candidates) {
    if (!llvm::all_of(op->getOperands(), isKnown))
      continue;
    if (batches.empty() || batches.back().ops.size() == kMaxBatchOps ||
        batches.back().bytes >= kBatchBytes)
      batches.emplace_back();
    taken.insert(op);
    batches.back().ops.insert(op);
    for (Value result : op->getResults())
      batches.back().bytes +=
          *relax::getTensorType(result).getBufferType().getSizeInBytes().getConstant();
  }
  return batches;
}

relax::FuncOp createFunction(Batch &batch, Location loc) {
  OpBuilder builder(loc.getContext());
  auto function = relax::FuncOp::create(builder, loc, "fold", TypeRange(), TypeRange());
  builder.setInsertionPointToEnd(function.getBody());
  IRMapping values;
  for (Operation *op : batch.ops) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value origin = relax::lookThroughDataflow(operand.get());
      if (!values.contains(origin)) {
        batch.inputs.push_back(&operand);
        values.map(origin, function.getBody()->addArgument(origin.getType(), origin.getLoc()));
      }
      values.map(operand.get(), values.lookup(origin));
    }
    builder.clone(*op, values)->setDiscardableAttrs(builder.getDictionaryAttr({}));
    for (Value result : op->getResults())
      if (!llvm::all_of(result.getUsers(), [&](Operation *x) { return batch.ops.contains(x); }))
        batch.results.push_back(result);
  }
  relax::ReturnOp::create(
      builder, loc, llvm::map_to_vector(batch.results, [&](Value x) { return values.lookup(x); }));
  function.updateType();
  return function;
}

void copyKernels(relax::FuncOp function, const KernelTable &kernels, SymbolTable &symbols) {
  SmallVector<StringRef> wanted;
  function.walk([&](relax::CallTirOp call) { wanted.push_back(call.getCallee()); });
  for (size_t next = 0; next < wanted.size(); ++next) {
    if (symbols.lookup(wanted[next]))
      continue;
    FuncOp kernel = kernels.lookup(wanted[next]).clone();
    kernel.setPrivate();
    symbols.insert(kernel);
    kernel.walk([&](CallOp call) { wanted.push_back(call.getCallee()); });
  }
}

void run(Batch &batch, const Evaluator::Program &program) {
  auto inputs = llvm::map_to_vector(batch.inputs, [](OpOperand *input) {
    return getConstantBytes(getConstant(input->get()).getValue());
  });
  llvm::Expected<Evaluator::Results> results = program(batch.function, inputs);
  if (!results) {
    batch.error = toString(results.takeError());
    return;
  }
  SmallVector<Attribute> &values = batch.values.emplace();
  for (auto [result, bytes] : llvm::zip_equal(batch.results, results->bytes)) {
    relax::TensorType type = relax::getTensorType(result);
    values.push_back(
        adoptConstant(*type.getStaticShape(), type.getElementType(), bytes, results->owner));
  }
}

class Folder {
public:
  Folder(const KernelTable &kernels, const Evaluator &evaluator)
      : kernels(kernels), evaluator(evaluator) {}

  void fold(ArrayRef<Operation *> candidates) {
    std::deque<Batch> batches = formBatches(candidates);
    if (batches.empty())
      return;
    std::string error;
    Evaluator::Program program = compile(batches, error);
    if (!program) {
      SmallVector<Operation *> ops;
      for (const Batch &batch : batches)
        llvm::append_range(ops, batch.ops);
      return foldInHalves(ops, error);
    }
    while (!batches.empty())
      runNext(batches, program);
  }

private:
  Evaluator::Program compile(std::deque<Batch> &batches, std::string &error) {
    Location loc = batches.front().ops.front()->getParentOfType<ModuleOp>().getLoc();
    OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
    SymbolTable symbols(*module);
    SmallVector<relax::FuncOp> functions;
    for (Batch &batch : batches)
      copyKernels(functions.emplace_back(createFunction(batch, loc)), kernels, symbols);
    // Last, so that they give way to the names of kernels.
    for (auto [number, batch, function] : llvm::enumerate(batches, functions)) {
      function.setSymName("fold" + std::to_string(number));
      batch.function = symbols.insert(function).str();
    }

    ScopedDiagnosticHandler takeErrors(loc.getContext(), [&](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
        return failure();
      error = diagnostic.str();
      return success();
    });
    if (failed(legalizeOperators(*module)))
      return nullptr;
    deduplicateKernels(*module);
    return evaluator.compile(*module);
  }

  /// Takes the first batch, and those after it that can run beside it.
  void runNext(std::deque<Batch> &batches, const Evaluator::Program &program) {
    std::vector<Batch> now;
    int64_t bytes = 0;
    while (!batches.empty() && batches.front().isReady() &&
           (now.empty() || bytes + batches.front().bytes <= kConcurrentBytes)) {
      bytes += now.emplace_back(std::move(batches.front())).bytes;
      batches.pop_front();
    }
    if (now.empty()) {
      fold(batches.front().ops.getArrayRef());
      return batches.pop_front();
    }
    MLIRContext *context = evaluator.getContext();
    parallelForEach(context, now, [&](Batch &batch) { run(batch, program); });
    for (const Batch &batch : now)
      batch.values ? replace(batch) : foldInHalves(batch.ops.getArrayRef(), batch.error);
    WeightStore::get(context).limitMemory();
  }

  static void replace(const Batch &batch) {
    for (auto [result, value] : llvm::zip_equal(batch.results, *batch.values))
      replaceWithConstant(result, value);
    countStatistic("ops folded", std::ssize(batch.ops));
    // Their assertions have held, so even those that must run can go.
    llvm::for_each(batch.ops, warnUnusedAnnotations);
    for (Operation *op : llvm::reverse(batch.ops))
      op->erase();
  }

  /// Finds the op that has failed.
  void foldInHalves(ArrayRef<Operation *> ops, const std::string &error) {
    if (ops.size() == 1)
      return remarkMissed(ops.front(), "folding", "left for run time: {0}", error);
    fold(ops.take_front(ops.size() / 2));
    fold(ops.drop_front(ops.size() / 2));
  }

  const KernelTable &kernels;
  const Evaluator &evaluator;
};

} // namespace

relax::ConstantOp getConstant(Value value) {
  return relax::lookThroughDataflow(value).getDefiningOp<relax::ConstantOp>();
}

void replaceWithConstant(Value result, Attribute value) {
  OpBuilder builder(result.getDefiningOp());
  result.replaceAllUsesWith(
      relax::ConstantOp::create(builder, result.getLoc(), result.getType(), value));
}

void foldOps(ArrayRef<Operation *> ops, const KernelTable &kernels, const Evaluator &evaluator) {
  Folder(kernels, evaluator).fold(ops);
}

} // namespace tir
