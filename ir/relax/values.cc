// Casts, shapes, scalars and tuples: their types, and what folds.

#include "mlir/IR/PatternMatch.h"

#include "ir/relax/lattice.h"
#include "ir/relax/ops.h"
#include "ir/relax/syntax.h"

using namespace mlir;

namespace tir::relax {

LogicalResult MatchCastOp::verify() {
  llvm::SetVector<Expr> alone;
  forEachSize(getType(), [&](Expr size) { alone.insert(size); });
  for (Expr symbol : getBinds())
    if (!symbol.isSymbol() || !alone.contains(symbol))
      return emitOpError("cannot bind ") << symbol.str() << ": it must be a name that stands alone "
                                         << "as a size of " << spellGraphTypes(getType());
  Substitution values;
  unify(getType(), getInput().getType(), getBinds(), values);
  if (isSubtype(getInput().getType(), substitute(getType(), values)) == false)
    return emitOpError("cannot hold: a ")
           << spellGraphTypes(getInput().getType()) << " is never a " << spellGraphTypes(getType());
  return detail::verifyOperator(*this);
}

/// Whether the op stays valid, with the same results, if an operand's type gets more exact.
static bool takesSubtypes(Operation *user) {
  return isa<MatchCastOp, YieldOp, ReturnOp, PrintOp>(user);
}

LogicalResult MatchCastOp::canonicalize(MatchCastOp op, PatternRewriter &rewriter) {
  Type given = op.getInput().getType();
  if (!op.getBinds().empty() || isSubtype(given, op.getType()) != true)
    return rewriter.notifyMatchFailure(op, "binds or checks something");
  if (given != op.getType() && !llvm::all_of(op->getUsers(), takesSubtypes))
    return rewriter.notifyMatchFailure(op, "a user's type depends on it");
  rewriter.replaceOp(op, op.getInput());
  return success();
}

template <typename Op>
static LogicalResult refuse(std::optional<Location> location, StringRef expected, Type given) {
  return emitOptionalError(location, "'", Op::getOperationName(), "' takes ", expected,
                           ", but is given ", spellGraphTypes(given));
}

LogicalResult ShapeOp::inferReturnTypes(MLIRContext *context, std::optional<Location> location,
                                        Adaptor op, SmallVectorImpl<Type> &types) {
  auto emit = [&] { return location ? mlir::emitError(*location) : InFlightDiagnostic(); };
  if (failed(ShapeType::verify(emit, op.getSizes())))
    return failure();
  types.push_back(ShapeType::get(context, op.getSizes()));
  return success();
}

LogicalResult ShapeOfOp::inferReturnTypes(MLIRContext *context, std::optional<Location> location,
                                          Adaptor op, SmallVectorImpl<Type> &types) {
  Type input = op.getInput().getType();
  if (!isa<TensorType, PartialTensorType>(input))
    return refuse<ShapeOfOp>(location, "a tensor of known rank", input);
  types.push_back(ShapeType::get(context, *getKnownSizes(input)));
  return success();
}

LogicalResult ToShapeOp::inferReturnTypes(MLIRContext *context, std::optional<Location> location,
                                          Adaptor op, SmallVectorImpl<Type> &types) {
  auto vector = dyn_cast<TensorType>(op.getInput().getType());
  std::optional<int64_t> length;
  if (vector && vector.getRank() == 1 && vector.getElementType().isSignlessInteger(64))
    length = vector.getSize(0).getConstant();
  if (!length || *length > kMaxRank)
    return refuse<ToShapeOp>(
        location, "a vector of i64 with a fixed length of at most " + std::to_string(kMaxRank),
        op.getInput().getType());
  types.push_back(ShapeType::get(context, SmallVector<Expr>(*length)));
  return success();
}

LogicalResult ToTensorOp::inferReturnTypes(MLIRContext *context, std::optional<Location> location,
                                           Adaptor op, SmallVectorImpl<Type> &types) {
  Type input = op.getInput().getType();
  if (auto shape = dyn_cast<ShapeType>(input))
    types.push_back(TensorType::getStatic({static_cast<int64_t>(shape.getSizes().size())},
                                          IntegerType::get(context, 64)));
  else if (isElementType(input))
    types.push_back(TensorType::getStatic({}, input));
  else
    return refuse<ToTensorOp>(location, "a shape or a scalar", input);
  return success();
}

OpFoldResult ToTensorOp::fold(FoldAdaptor) {
  auto scalar = getInput().getDefiningOp<ToScalarOp>();
  return scalar ? scalar.getInput() : OpFoldResult();
}

LogicalResult ToScalarOp::inferReturnTypes(MLIRContext *, std::optional<Location> location,
                                           Adaptor op, SmallVectorImpl<Type> &types) {
  auto tensor = dyn_cast<TensorType>(op.getInput().getType());
  if (!tensor || tensor.getRank() != 0)
    return refuse<ToScalarOp>(location, "a tensor of shape []", op.getInput().getType());
  types.push_back(tensor.getElementType());
  return success();
}

OpFoldResult ToScalarOp::fold(FoldAdaptor) {
  auto tensor = getInput().getDefiningOp<ToTensorOp>();
  return tensor ? tensor.getInput() : OpFoldResult();
}

LogicalResult TupleOp::inferReturnTypes(MLIRContext *context, std::optional<Location>, Adaptor op,
                                        SmallVectorImpl<Type> &types) {
  types.push_back(TupleType::get(context, op.getFields().getTypes()));
  return success();
}

LogicalResult GetOp::inferReturnTypes(MLIRContext *, std::optional<Location> location, Adaptor op,
                                      SmallVectorImpl<Type> &types) {
  auto tuple = dyn_cast<TupleType>(op.getTuple().getType());
  if (!tuple)
    return refuse<GetOp>(location, "a tuple", op.getTuple().getType());
  if (op.getIndex() < 0 || std::cmp_greater_equal(op.getIndex(), tuple.size()))
    return emitOptionalError(location, "'relax.get' cannot take field ", op.getIndex(),
                             " of a tuple of ", tuple.size(), "; fields count from 0");
  types.push_back(tuple.getType(op.getIndex()));
  return success();
}

OpFoldResult GetOp::fold(FoldAdaptor) {
  auto tuple = getTuple().getDefiningOp<TupleOp>();
  return tuple ? tuple.getFields()[getIndex()] : OpFoldResult();
}

LogicalResult ShapeOp::verify() { return detail::verifyOperator(*this); }
LogicalResult ShapeOfOp::verify() { return detail::verifyOperator(*this); }
LogicalResult ToShapeOp::verify() { return detail::verifyOperator(*this); }
LogicalResult ToTensorOp::verify() { return detail::verifyOperator(*this); }
LogicalResult ToScalarOp::verify() { return detail::verifyOperator(*this); }
LogicalResult TupleOp::verify() { return detail::verifyOperator(*this); }
LogicalResult GetOp::verify() { return detail::verifyOperator(*this); }

} // namespace tir::relax
