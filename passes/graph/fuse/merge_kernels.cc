// Replaces a group of calls with one call of a kernel that holds all their blocks.

#include "passes/graph/fuse/merge_kernels.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"

#include "ir/annotations/signature_editor.h"
#include "ir/annotations/survival.h"
#include "ir/relax/assertions.h"
#include "ir/relax/kernel_sizes.h"
#include "ir/relax/lattice.h"
#include "ir/relax/symbols.h"
#include "ir/tir/scope.h"
#include "ir/tir/syntax.h"

using namespace mlir;

namespace tir {
namespace {

/// The values that the group takes from outside, each with the name under which it is first read.
llvm::MapVector<Value, StringRef> findInputs(ArrayRef<relax::CallTirOp> group,
                                             const KernelTable &kernels) {
  llvm::MapVector<Value, StringRef> inputs;
  for (relax::CallTirOp call : group)
    for (auto [position, value] : llvm::enumerate(call.getArgs()))
      if (!llvm::is_contained(group, value.getDefiningOp()))
        inputs.insert({value, getArgumentName(kernels.getCallee(call), position)});
  return inputs;
}

/// Builds a kernel in the form that legalisation gives, in terms of the graph's symbols.
class Merger {
public:
  Merger(ArrayRef<relax::CallTirOp> group, StringRef name, KernelTable &kernels)
      : group(group), kernels(kernels), last(group.back()), inputs(findInputs(group, kernels)),
        kernel(declareKernel(name)), assertions(kernel) {
    for (relax::CallTirOp call : group) {
      for (Expr size : call.getSizes())
        size.collectSymbols(graphSymbols);
      graphSymbols.insert_range(relax::getSymbolsIn(call.getArgs().getTypes()));
      graphSymbols.insert_range(relax::getSymbolsIn(call.getResultTypes()));
    }
  }

  FailureOr<relax::CallTirOp> run() {
    SmallVector<BlockOp> mainBlocks;
    for (relax::CallTirOp call : group)
      if (failed(append(call, mainBlocks.emplace_back())))
        return failure();

    // The last call stands below the binders of all the group's symbols.
    SetVector<Value> binders;
    for (relax::CallTirOp call : group)
      binders.insert_range(call.getBinders());
    OpBuilder builder(last);
    auto fused = relax::CallTirOp::create(
        builder, kernel.getLoc(), last.getResultTypes(), kernel.getName(),
        llvm::to_vector(llvm::make_first_range(inputs)), nameSizes(kernel), binders.getArrayRef());
    relax::updateBinders(fused);
    last->replaceAllUsesWith(fused);
    for (auto [call, block] : llvm::zip(group, mainBlocks))
      if ((block && failed(carryAnnotations(call, block))) ||
          failed(carryAnnotations(call, fused, Change::Inlining)))
        return failure();
    for (relax::CallTirOp call : llvm::reverse(group))
      call.erase();
    return fused;
  }

private:
  FuncOp declareKernel(StringRef name) {
    OpBuilder builder(last.getContext());
    auto locs = llvm::map_to_vector(group, [](relax::CallTirOp call) { return call.getLoc(); });
    auto types = llvm::map_to_vector(
        inputs, [](const auto &input) { return relax::getKernelType(input.first.getType()); });
    Value result = last.getResult(0);
    auto merged = FuncOp::create(builder, builder.getFusedLoc(locs), name, types,
                                 relax::getKernelType(result.getType()));
    kernels.insert(merged, last->getParentOfType<relax::FuncOp>());

    NameScope names;
    SignatureEditor editor(merged);
    editor.nameArgument(inputs.size(), names.claim("output"));
    buffers.map(result, merged.getOutputs().front());
    for (auto [position, input] : llvm::enumerate(inputs)) {
      editor.nameArgument(position, names.claim(input.second.empty() ? "input" : input.second));
      buffers.map(input.first, merged.getArgument(position));
    }
    return merged;
  }

  /// Sets `mainBlock` to the last reducing block of the callee, or else to its last block.
  LogicalResult append(relax::CallTirOp call, BlockOp &mainBlock) {
    FailureOr<Substitution> values = kernels.bindSymbols(call);
    if (failed(values))
      return failure();
    OwningOpRef<FuncOp> callee = kernels.getCallee(call).clone();
    assertions.addFrom(*callee, *values);
    assertions.addSizesOf(call);
    renameVariables(*callee, graphSymbols.getArrayRef());
    renameBlocks(*callee);

    Value result = call.getResult(0);
    if (call != last) {
      OpBuilder builder = beforeBlocks();
      buffers.map(result, AllocOp::create(builder, call.getLoc(),
                                          relax::getTensorType(result).getBufferType()));
    }
    SmallVector<Operation *> statements;
    for (Operation &op : callee->getOps())
      if (!isa<AssertOp>(op))
        statements.push_back(&op);
    for (Operation *statement : statements)
      substituteIn(statement, *values);

    for (auto [argument, value] : llvm::zip(callee->getArguments(), call.getArgs()))
      argument.replaceAllUsesWith(buffers.lookup(value));
    callee->getArguments().back().replaceAllUsesWith(buffers.lookup(result));
    for (Operation *statement : statements) {
      auto block = dyn_cast<BlockOp>(statement);
      statement->moveBefore(kernel.getBody(),
                            block ? kernel.getBody()->end() : beforeBlocks().getInsertionPoint());
      if (block && (!mainBlock || block.getCombiner() || !mainBlock.getCombiner()))
        mainBlock = block;
    }
    return success();
  }

  OpBuilder beforeBlocks() {
    return {kernel.getBody(), llvm::find_if(*kernel.getBody(), llvm::IsaPred<BlockOp>)};
  }

  /// Numbers the part of a name before its dot, so that "sum.init" stays the fill of "sum".
  void renameBlocks(FuncOp callee) {
    llvm::StringMap<std::string> stems;
    for (BlockOp block : callee.getOps<BlockOp>()) {
      StringRef stem = block.getName().split('.').first;
      auto [renamed, isNew] = stems.try_emplace(stem);
      if (isNew)
        renamed->second = blockStems.claim(stem);
      block.setName(renamed->second + block.getName().drop_front(stem.size()).str());
    }
  }

  ArrayRef<relax::CallTirOp> group;
  KernelTable &kernels;
  relax::CallTirOp last;
  llvm::MapVector<Value, StringRef> inputs;
  /// From the graph's values to the kernel's.
  IRMapping buffers;
  FuncOp kernel;
  Assertions assertions;
  SetVector<Expr> graphSymbols;
  NameScope blockStems;
};

} // namespace

FailureOr<relax::CallTirOp> mergeKernels(const FusionGroup &group, StringRef name,
                                         KernelTable &kernels) {
  return Merger(group, name, kernels).run();
}

} // namespace tir
