// Keeps one of each set of private kernels that differ only in names and locations.

#include "passes/graph/deduplicate_kernels.h"

#include <unordered_map>

#include "mlir/IR/OperationSupport.h"
#include "mlir/IR/OwningOpRef.h"

#include "ir/annotations/keys.h"
#include "ir/relax/ops.h"
#include "ir/tir/ops.h"
#include "ir/tir/scope.h"
#include "lowering/upstream/places.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {
namespace {

OwningOpRef<FuncOp> cloneWithoutNames(FuncOp kernel) {
  FuncOp clone = kernel.clone();
  clone.setName("kernel");
  for (unsigned position = 0; position < clone.getNumArguments(); ++position)
    clone.removeArgAttr(position, kName.getName());
  clone.walk([](BlockOp block) { block.setName(""); });
  // Calls give the symbols their values by position. No variable can have such a name.
  Substitution numbered;
  for (auto [position, symbol] : llvm::enumerate(clone.getSymbols()))
    numbered[symbol] = Expr::symbol(kernel.getContext(), "#" + Twine(position));
  if (!numbered.empty())
    substituteIn(clone, numbered);
  return clone;
}

size_t hashStructure(FuncOp kernel) {
  DenseMap<Value, unsigned> numbers;
  auto hashValue = [&](Value value) {
    return llvm::hash_value(numbers.try_emplace(value, numbers.size()).first->second);
  };
  for (Value argument : kernel.getArguments())
    hashValue(argument);
  llvm::hash_code hash(0);
  kernel.walk([&](Operation *op) {
    hash = llvm::hash_combine(
        hash, OperationEquivalence::computeHash(op, hashValue, hashValue,
                                                OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

/// Maps the name of each duplicate to that of the first kernel like it.
DenseMap<StringAttr, FlatSymbolRefAttr> findDuplicates(ModuleOp module) {
  struct Original {
    OwningOpRef<FuncOp> nameless;
    FuncOp kernel;
  };
  std::unordered_map<size_t, std::vector<Original>> originals;
  DenseMap<StringAttr, FlatSymbolRefAttr> duplicates;
  for (FuncOp kernel : module.getOps<FuncOp>()) {
    if (!kernel.isPrivate())
      continue;
    OwningOpRef<FuncOp> nameless = cloneWithoutNames(kernel);
    std::vector<Original> &similar = originals[hashStructure(*nameless)];
    auto equal = llvm::find_if(similar, [&](const Original &original) {
      return OperationEquivalence::isEquivalentTo(*original.nameless, *nameless,
                                                  OperationEquivalence::IgnoreLocations);
    });
    if (equal == similar.end()) {
      similar.push_back({std::move(nameless), kernel});
      continue;
    }
    duplicates[kernel.getNameAttr()] = FlatSymbolRefAttr::get(equal->kernel);
    upstream::markMerged(equal->kernel);
  }
  return duplicates;
}

} // namespace

void deduplicateKernels(ModuleOp module) {
  // Kernels that called duplicates may now be duplicates themselves.
  for (bool changedKernel = true; std::exchange(changedKernel, false);) {
    DenseMap<StringAttr, FlatSymbolRefAttr> duplicates = findDuplicates(module);
    countStatistic("kernels removed", duplicates.size());
    for (FuncOp kernel : llvm::make_early_inc_range(module.getOps<FuncOp>()))
      if (duplicates.contains(kernel.getNameAttr()))
        kernel.erase();

    auto redirect = [&](auto call) {
      FlatSymbolRefAttr original = duplicates.lookup(call.getCalleeAttr().getAttr());
      if (original)
        call.setCalleeAttr(original);
      return static_cast<bool>(original);
    };
    module.walk([&](relax::CallTirOp call) { redirect(call); });
    module.walk([&](CallOp call) { changedKernel |= redirect(call); });
  }
}

} // namespace tir
