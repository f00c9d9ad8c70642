// Emits the checks that end a call with a message.

#include "lowering/upstream/checks.h"

#include <cmath>
#include <string>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/manifest.h"
#include "lowering/upstream/places.h"
#include "runtime/abi.h"

using namespace mlir;

namespace tir::upstream {
namespace {

static_assert(kMaxShownValues <= TIR_MAX_SHOWN_VALUES);

/// A size is at most 2^48, so a sum of this many cannot overflow.
constexpr double kMaxSafeTerms = 0x1p14;
constexpr double kMaxMagnitude = 0x1p62;

bool isShortSumOfSymbols(Expr expr) {
  double count = 0;
  for (const Term &term : expr.getTerms())
    count += term.monomial.isSymbol() ? std::abs(double(term.coefficient)) : INFINITY;
  return count <= kMaxSafeTerms && std::abs(double(expr.getOffset())) < kMaxMagnitude / 2;
}

/// A bound of every partial result of a polynomial, in floating point, which cannot wrap.
Value emitMagnitude(Scope &scope, Operation *op, Expr polynomial) {
  Emitter &emitter = scope.getEmitter();
  auto number = [&](double value) -> Value {
    return arith::ConstantOp::create(emitter, emitter.getF64FloatAttr(std::abs(value)));
  };
  Value sum = number(double(polynomial.getOffset()));
  for (const Term &term : polynomial.getTerms()) {
    Value product = number(double(term.coefficient));
    for (Expr factor : term.getFactors()) {
      Value size = emitWithoutOverflow(scope, op, factor);
      size = arith::MaxSIOp::create(emitter, size,
                                    arith::SubIOp::create(emitter, scope.emit(1), size));
      size = arith::IndexCastOp::create(emitter, emitter.getI64Type(), size);
      product = arith::MulFOp::create(emitter, product,
                                      arith::SIToFPOp::create(emitter, product.getType(), size));
    }
    sum = arith::AddFOp::create(emitter, sum, product);
  }
  return sum;
}

} // namespace

Value callService(Emitter &emitter, StringRef name, ValueRange arguments) {
  auto call = func::CallOp::create(
      emitter, name, getServiceType(emitter.getContext(), name).getResults(), arguments);
  return call.getNumResults() > 0 ? call.getResult(0) : Value();
}

void emitCheck(Scope &scope, Operation *op, Value holds, const Twine &cause,
               ArrayRef<Value> shown) {
  Emitter &emitter = scope.getEmitter();
  std::string message = cause.str();
  for (auto [position, value] : llvm::enumerate(shown)) {
    message.replace(message.find("{}"), 2, 1, TIR_SHOWN_VALUE);
    callService(emitter, kShowFunction, {scope.emit(position), value});
  }
  cf::AssertOp::create(emitter, holds, describeFailure(emitter, op, message));
}

std::string describeFailure(const Emitter &emitter, Operation *op, const Twine &cause) {
  std::string place = describePlace(op);
  auto kernel = op->getParentOfType<FuncOp>();
  // A launch's failure is found when the host has long gone on.
  if (kernel && isMerged(kernel))
    place += emitter.kernel ? " or an operator like it" : std::string(1, TIR_SHARED_PLACE);
  // Whoever wrote a model's node does not know the ops that it became.
  std::string text = cause.str();
  if (op->getLoc()->findInstanceOf<NameLoc>() && text.starts_with("'relax."))
    text = StringRef(text).split("' ").second.str();
  return place + ": " + text;
}

Value emitWithoutOverflow(Scope &scope, Operation *op, Expr resolved) {
  Emitter &emitter = scope.getEmitter();
  Scope::Key checked{resolved, {}, /*width=*/-1, 0, {}};
  if (resolved.getConstant() || isShortSumOfSymbols(resolved) || scope.lookup(checked))
    return scope.emit(resolved);
  if (resolved.getKind() == Expr::Kind::Sum || resolved.getKind() == Expr::Kind::Product) {
    Value magnitude = emitMagnitude(scope, op, resolved);
    Value limit = arith::ConstantOp::create(emitter, emitter.getF64FloatAttr(kMaxMagnitude));
    emitCheck(scope, op,
              arith::CmpFOp::create(emitter, arith::CmpFPredicate::OLT, magnitude, limit),
              "the sizes here are too large: their product overflows");
  } else {
    for (Expr operand : resolved.getOperands())
      emitWithoutOverflow(scope, op, operand);
  }
  return scope.remember(checked, scope.emit(resolved));
}

void emitAssertion(Scope &scope, AssertOp assertion) {
  Emitter &emitter = scope.getEmitter();
  auto open = scope.resolveCondition(assertion.getCondition().getNonNegative());
  if (open && open->empty())
    return;
  for (Expr part : open.value_or(SmallVector<Expr>()))
    emitWithoutOverflow(scope, assertion, part);
  Values shown;
  for (Expr value : assertion.getValues().value_or(ArrayRef<Expr>()))
    shown.push_back(scope.emit(scope.resolve(value)));
  Value holds = open ? scope.emitCondition(*open) : emitZero(emitter, emitter.getI1Type());
  emitCheck(scope, assertion, holds, assertion.getMessage(), shown);
  if (open)
    scope.assume(*open);
}

} // namespace tir::upstream
