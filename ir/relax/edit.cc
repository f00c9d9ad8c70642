// The edits of a graph's structure that several passes make.

#include "ir/relax/edit.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/relax/lattice.h"

using namespace mlir;

namespace tir::relax {

void eraseOpsIf(Operation *root, function_ref<bool(Operation *)> isDead) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isDead(op))
      op->erase();
  });
}

void eraseDeadOps(Operation *root) { eraseOpsIf(root, isOpTriviallyDead); }

void substituteSymbols(Operation *op, const Substitution &values) {
  if (values.empty())
    return;
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    if (auto list = dyn_cast<ExprListAttr>(attribute.getValue()))
      op->setAttr(attribute.getName(),
                  ExprListAttr::get(op->getContext(), tir::substitute(list.getValue(), values)));
    else if (auto expr = dyn_cast<Expr>(attribute.getValue()))
      op->setAttr(attribute.getName(), expr.substitute(values));
  }
  for (Value result : op->getResults())
    result.setType(substitute(result.getType(), values));
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      argument.setType(substitute(argument.getType(), values));
}

Value castTo(OpBuilder &builder, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return MatchCastOp::create(builder, loc, type, value, ArrayRef<Expr>());
}

Type getDemandedType(Value value) {
  auto isVague = [](Type type) { return isa<AnyType, UnrankedType>(type); };
  if (isVague(value.getType()))
    for (Operation *user : value.getUsers())
      if (auto cast = dyn_cast<MatchCastOp>(user);
          cast && cast->getBlock() == value.getParentBlock() && !isVague(cast.getType()))
        return mapSizes(cast.getType(), [](Expr) { return Expr(); });
  return value.getType();
}

Operation *withResultTypes(Operation *op, TypeRange types) {
  Operation *copy = OpBuilder(op).insert(Operation::create(
      op->getLoc(), op->getName(), types, op->getOperands(), op->getDiscardableAttrDictionary(),
      op->getPropertiesStorage(), BlockRange(), op->getNumRegions()));
  for (auto [to, from] : llvm::zip(copy->getRegions(), op->getRegions()))
    to.takeBody(from);
  return copy;
}

void detachCallers(FuncOp function) {
  auto module = function->getParentOfType<ModuleOp>();
  SmallVector<CallOp> calls;
  module.walk([&](CallOp call) {
    if (call.getCallee() == function.getSymName())
      calls.push_back(call);
  });
  if (calls.empty())
    return;
  FuncOp copy = function.clone();
  copy.setPrivate();
  StringAttr name = SymbolTable(module).insert(copy, function->getIterator());
  for (CallOp call : calls)
    call.setCallee(name);
}

} // namespace tir::relax
