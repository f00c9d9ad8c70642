// Derives what ops do besides computing their results, through regions and calls.

#include "ir/tir/effects.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Threading.h"

#include "ir/tir/queries.h"
#include "ir/tir/scope.h"

namespace tir {
using namespace mlir;

namespace {

using Kind = SideEffects::Kind;

/// How hard to try to show that an index is in bounds. The verifier can afford only a glance.
enum class Effort { Glance, Proof };

const DeclaresSideEffects *getDeclarer(Operation *op) {
  return dyn_cast_if_present<DeclaresSideEffects>(op->getDialect());
}

CallSite getCallSite(Operation *op) {
  if (auto call = dyn_cast<CallOp>(op))
    return {call.getCalleeAttr(), &call.getProperties().derived};
  if (auto call = dyn_cast<CallExternOp>(op))
    return {call.getCalleeAttr(), &call.getProperties().derived};
  const DeclaresSideEffects *declarer = getDeclarer(op);
  return declarer ? declarer->getCallSite(op) : CallSite();
}

SideEffects getCalleeEffects(Operation *op) {
  auto [callee, derived] = getCallSite(op);
  if (!derived)
    return Kind::None;
  return derived->callee == callee ? derived->bits : Kind::All;
}

/// Whether the index is a constant below `size`, or a variable that runs from 0 up to it.
bool isPlainlyBelow(Expr index, Expr size, Operation *op) {
  if (std::optional<int64_t> value = index.getConstant())
    return *value >= 0 && *value < size.getConstant().value_or(0);
  for (; index.isSymbol() && op && !isa<FuncOp>(op); op = op->getParentOp())
    for (auto [variable, range] : getBoundVariables(op))
      if (variable == index)
        return range.end == size && range.begin.is(0);
  return false;
}

SideEffects getAccessEffects(const Access &access, Effort effort) {
  if (isChecked(access.op))
    return Kind::Check;
  std::optional<Analyzer> analyzer;
  for (auto [index, origin, size] :
       llvm::zip(access.indices, getOrigin(access.buffer),
                 cast<BufferType>(access.buffer.getType()).getShape())) {
    if (origin.is(0) && isPlainlyBelow(index, size, access.op))
      continue;
    if (effort == Effort::Proof && !analyzer)
      analyzer = access.isWrite ? getAnalyzerIn(access.op->getRegion(0)) : getAnalyzerAt(access.op);
    if (!analyzer || !analyzer->proveContains({origin, origin + size}, {index, index + 1}))
      return Kind::Unproved;
  }
  return Kind::None;
}

SideEffects getSizeEffects(ArrayRef<Expr> sizes, Operation *op, Effort effort) {
  auto isValid = [&](Expr size) {
    return size.isSymbol() || size.getConstant().value_or(-1) >= 0 ||
           (effort == Effort::Proof && getAnalyzerAt(op).proveNonNegative(size));
  };
  return llvm::all_of(sizes, isValid) ? Kind::None : Kind::Unproved;
}

SideEffects getOwnEffects(Operation *op, Effort effort) {
  return TypeSwitch<Operation *, SideEffects>(op)
      .Case([&](LoadOp load) { return getAccessEffects(getAccess(load), effort); })
      .Case([&](BlockOp block) {
        SideEffects stores;
        for (unsigned position : llvm::seq(block->getNumOperands()))
          stores |= getAccessEffects(getStore(block, position), effort);
        return stores;
      })
      .Case([&](AllocOp alloc) { return getSizeEffects(alloc.getType().getShape(), op, effort); })
      .Case([&](CallOp call) { return getSizeEffects(call.getSizes(), op, effort); })
      .Case([&](ViewOp view) -> SideEffects {
        BufferType from = view.getSource().getType(), to = view.getType();
        if (view.getFrom() || from.getNumElements() != to.getNumElements())
          return Kind::Unproved;
        return getSizeEffects(to.getShape(), op, effort);
      })
      .Case([](AssertOp assertion) {
        return assertion.getCondition().isAlwaysTrue() ? Kind::None : Kind::Assertion;
      })
      .Case<LetOp, ReadSizesOp, ResizeOp>([](auto) { return Kind::Check; })
      .Case([](WhileOp) { return Kind::Unbounded; })
      .Case([](PrintOp) { return Kind::Observable; })
      .Default([](Operation *other) -> SideEffects {
        if (const DeclaresSideEffects *declarer = getDeclarer(other))
          return declarer->getOwnEffects(other);
        // Of other dialects, kernels hold only arithmetic, which is defined for all values. What is
        // left in a graph is a plugin's operator, whose lowering may check anything.
        bool isInKernel = isa<FuncOp>(other) || other->getParentOfType<FuncOp>();
        return isInKernel ? Kind::None : Kind::Check;
      });
}

SideEffects collect(Operation *root, Effort effort) {
  SideEffects effects;
  root->walk([&](Operation *op) {
    effects |= getOwnEffects(op, effort);
    effects |= getCalleeEffects(op);
  });
  return effects;
}

/// A symbol of a module that something calls.
struct Callee {
  SideEffects effects;
  SmallVector<StringAttr> callers;
};

} // namespace

SideEffects SideEffects::of(Operation *op) { return collect(op, Effort::Glance); }
SideEffects SideEffects::prove(Operation *op) { return collect(op, Effort::Proof); }

bool isObservable(Operation *op) {
  return !isa<BlockOp>(op) && !isMemoryEffectFree(op) && SideEffects::of(op).isObservable();
}

void deriveEffects(Operation *module) {
  DenseMap<StringAttr, Callee> callees;
  SmallVector<CallSite> sites;
  SmallVector<std::pair<StringAttr, Operation *>> definitions;
  for (Operation &op : module->getRegion(0).getOps()) {
    auto symbol = dyn_cast<SymbolOpInterface>(op);
    if (!symbol || op.hasTrait<OpTrait::SymbolTable>())
      continue;
    StringAttr name = definitions.emplace_back(symbol.getNameAttr(), &op).first;
    op.walk([&](Operation *inner) {
      if (CallSite site = getCallSite(inner); site.derived)
        callees[sites.emplace_back(site).callee.getAttr()].callers.push_back(name);
    });
  }

  // A function's effects can grow only once for each kind, so even recursion takes linear time.
  SmallVector<Callee *> grown;
  llvm::erase_if(definitions, [&](auto definition) { return !callees.contains(definition.first); });
  for (StringAttr name : llvm::make_first_range(definitions))
    grown.push_back(&callees[name]);
  parallelFor(module->getContext(), 0, grown.size(), [&](size_t index) {
    definitions[index].second->walk(
        [&](Operation *op) { grown[index]->effects |= getOwnEffects(op, Effort::Glance); });
  });
  while (!grown.empty()) {
    Callee *callee = grown.pop_back_val();
    for (StringAttr name : callee->callers) {
      auto caller = callees.find(name);
      if (caller == callees.end())
        continue;
      SideEffects before = caller->second.effects;
      if ((caller->second.effects |= callee->effects) != before)
        grown.push_back(&caller->second);
    }
  }
  for (auto [callee, derived] : sites)
    *derived = {callee, callees[callee.getAttr()].effects.getKinds()};
}

void deriveEffectsOnce(Operation *function) {
  for (Operation *op = function->getPrevNode(); op; op = op->getPrevNode())
    if (isa<FuncOp>(op) || (isa<FunctionOpInterface>(op) && getDeclarer(op)))
      return;
  deriveEffects(function->getParentOp());
}

LogicalResult FuncOp::verifySymbolUses(SymbolTableCollection &) {
  deriveEffectsOnce(*this);
  return success();
}

void CallOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : (*this)->getOpOperands())
    effects.emplace_back(MemoryEffects::Read::get(), &operand);
  for (OpOperand &output : getOutputsMutable())
    effects.emplace_back(MemoryEffects::Write::get(), &output);
  if (SideEffects::of(*this).mustRun())
    effects.emplace_back(MemoryEffects::Write::get());
}

} // namespace tir
