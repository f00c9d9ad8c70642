// Turns the ops of a graph into statements, but for its branches and loops.

#include "lowering/bufferize/statements.h"

#include <string>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/survival.h"
#include "ir/relax/assertions.h"
#include "ir/relax/lattice.h"
#include "ir/relax/syntax.h"
#include "ir/tir/assertion.h"
#include "ir/tir/effects.h"
#include "ir/tir/kernel_traits.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir::bufferize {
namespace {

/// No more is fused, so `tir.no_fuse` has been honoured. Every call that is left runs on the host.
LogicalResult settleAnnotations(relax::CallTirOp call) {
  FailureOr<std::optional<Placement>> placement = kPlacement.take(call);
  if (failed(placement) || failed(kNoFuse.take(call)))
    return failure();
  if (*placement == Placement::Device)
    emitWarning(call.getLoc()) << "annotation '" << kPlacement.getName()
                               << "' had no effect: it asks for a device, but the target has none";
  return success();
}

SmallVector<Value> getBuffers(Values &values, ValueRange operands) {
  return llvm::map_to_vector(operands, [&](Value operand) { return values.getBuffer(operand); });
}

SmallVector<Value> allocateResults(Values &values, Operation *op) {
  SmallVector<Value> buffers;
  for (Value result : op->getResults()) {
    Type type = values.resolve(result.getType());
    values.define(result, type,
                  buffers.emplace_back(AllocOp::create(values.builder, getBufferType(type))));
  }
  return buffers;
}

/// A kernel may serve several nodes of a model, so its assertions blame the node of the call.
void addAssertionsOf(FuncOp kernel, relax::CallTirOp call, const Substitution &symbols,
                     Assertions &assertions) {
  for (AssertOp assertion : kernel.getOps<AssertOp>()) {
    Location node = assertion.getLoc();
    auto isElsewhere = [&](Location part) -> WalkResult { return success(part != node); };
    if (node->findInstanceOf<NameLoc>() && !call.getLoc()->walk(isElsewhere).wasInterrupted())
      assertion->setLoc(call.getLoc());
  }
  assertions.addFrom(kernel, symbols);
}

LogicalResult lowerView(Values &values, Assertions &assertions, relax::CallTirOp call) {
  FailureOr<Substitution> symbols = values.kernels.bindSymbols(call);
  if (failed(symbols))
    return failure();
  for (auto &[symbol, size] : *symbols)
    size = size.substitute(values.getSymbols());
  FuncOp kernel = values.kernels.getCallee(call);
  addAssertionsOf(kernel, call, *symbols, assertions);
  assertions.addSizesOf(call, values.getSymbols());
  values.alias(call.getResult(0), values.resolve(call.getType(0)), call.getArgs().front());
  if (kernel.isPrivate())
    warnUnusedAnnotations(kernel);
  countStatistic("copies made views");
  return success();
}

LogicalResult lowerKernelCall(Values &values, Assertions &assertions, relax::CallTirOp call) {
  if (failed(settleAnnotations(call)))
    return failure();
  // A kernel that only checks sizes takes its turn among the function's own assertions.
  if (FuncOp kernel = values.kernels.getCallee(call);
      kernel.getNumArguments() == 0 && llvm::all_of(kernel.getOps(), llvm::IsaPred<AssertOp>)) {
    Substitution symbols;
    for (auto [symbol, size] : llvm::zip(kernel.getSizes(), call.getSizes()))
      symbols[symbol] = size.substitute(values.getSymbols());
    assertions.addSizesOf(call, values.getSymbols());
    addAssertionsOf(kernel, call, symbols, assertions);
    return success();
  }
  auto [isView, isNew] = values.isView.try_emplace(call.getCalleeAttr());
  if (isNew)
    isView->second = isContiguousCopy(values.kernels.getCallee(call));
  if (isView->second)
    return lowerView(values, assertions, call);

  assertions.addSizesOf(call, values.getSymbols());
  auto inputs = llvm::map_to_vector(call.getArgs(), [&](Value input) {
    return isElementType(input.getType()) ? values.getScalar(input) : values.getBuffer(input);
  });
  SmallVector<Value> outputs = allocateResults(values, call);
  return carryAnnotations(call,
                          CallOp::create(values.builder, call.getCallee(), inputs, outputs,
                                         substitute(call.getSizes(), values.getSymbols()), Expr()));
}

/// Asserts that the sizes are those that the cast wants, and that those it binds are not negative.
void checkSizes(Values &values, relax::MatchCastOp cast, ArrayRef<Expr> given,
                ArrayRef<Expr> wanted) {
  SmallVector<Expr> parts;
  for (auto [have, want] : llvm::zip_equal(given, wanted))
    parts.append({have - want, want - have, have});
  ConditionAttr condition = ConditionAttr::get(cast.getContext(), parts).simplify(Analyzer());
  if (condition.isAlwaysTrue())
    return;

  Message message =
      say("cannot cast the sizes {0} to {1}", given, relax::spellGraphTypes(cast.getType()));
  if (!llvm::equal(given, wanted) &&
      llvm::any_of(wanted, [&](Expr size) { return !size.getConstant(); }))
    message = say("{0}, which here means {1}", message, wanted);
  createAssertion(values.builder, values.builder.getLoc(), condition, message);
}

LogicalResult lowerCast(Values &values, relax::MatchCastOp cast) {
  Type given = values.getType(cast.getInput());
  auto forgetSizes = [](Type type) { return relax::mapSizes(type, [](Expr) { return Expr(); }); };
  if (relax::isSubtype(forgetSizes(given), forgetSizes(cast.getType())) == false)
    return cast.emitOpError("always fails: its value is ")
           << relax::spellGraphTypes(given) << ", which is no "
           << relax::spellGraphTypes(cast.getType());

  Substitution bound;
  relax::unify(cast.getType(), given, cast.getBinds(), bound);
  for (auto [symbol, size] : bound)
    values.bind(symbol, size);
  Type wanted = relax::meet(values.resolve(cast.getType()), given);
  if (std::optional<ArrayRef<Expr>> sizes = relax::getKnownSizes(given))
    checkSizes(values, cast, *sizes, *relax::getKnownSizes(wanted));
  values.alias(cast, wanted, cast.getInput());
  return success();
}

/// Lowers the ops that compute a value and cannot fail to. False for any other.
bool lowerValue(Values &values, Operation *op) {
  auto defineShape = [&](ArrayRef<Expr> sizes) {
    values.define(op->getResult(0), relax::ShapeType::get(op->getContext(), sizes));
    return true;
  };
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([&](relax::ConstantOp constant) {
        Type type = constant.getType();
        values.define(constant, type,
                      ConstantOp::create(values.builder, getBufferType(type), constant.getValue()));
        return true;
      })
      .Case([&](relax::ShapeOp shape) {
        return defineShape(substitute(shape.getSizes(), values.getSymbols()));
      })
      .Case([&](relax::ShapeOfOp shape) {
        return defineShape(*relax::getKnownSizes(values.getType(shape.getInput())));
      })
      .Case<relax::ToTensorOp, relax::ToScalarOp>([&](auto conversion) {
        values.alias(conversion, conversion.getType(), conversion.getInput());
        return true;
      })
      .Default(false);
}

LogicalResult refuse(Operation *op) {
  if (isa<relax::CallOp>(op))
    return op->emitOpError("must be inlined; run 'relax-inline' before 'relax-bufferize'");
  if (isa<relax::TupleOp, relax::GetOp>(op))
    return op->emitOpError("is on a tuple that 'relax-flatten-tuples' has not removed; run that "
                           "first, and do not pass a tuple through a branch or loop as 'any'");
  return op->emitOpError("is not a call of a kernel; run 'relax-legalize' before "
                         "'relax-bufferize'");
}

/// Lowers the ops that bind symbols, check something or have effects.
LogicalResult lowerInOrder(Values &values, Operation *op) {
  ImplicitLocOpBuilder &builder = values.builder;
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](relax::MatchCastOp cast) { return lowerCast(values, cast); })
      .Case([&](relax::IfOp branch) { return lowerBranch(values, branch); })
      .Case([&](relax::LoopOp loop) { return lowerLoop(values, loop); })
      .Case([&](relax::ToShapeOp shape) {
        values.readSizes(shape, shape.getType(), values.getBuffer(shape.getInput()));
        return success();
      })
      .Case([&](relax::AssertOp assertion) {
        AssertOp::create(builder, readCondition(values, assertion.getCondition()),
                         assertion.getMessageAttr());
        return success();
      })
      .Case([&](relax::PrintOp print) {
        PrintOp::create(builder, print.getLabelAttr(), getBuffers(values, print.getValues()));
        return success();
      })
      .Case([&](relax::CallExternOp call) {
        auto inputs = llvm::map_to_vector(call.getArgs(), [&](Value x) {
          return isElementType(x.getType()) ? values.getScalar(x) : values.getBuffer(x);
        });
        CallExternOp::create(builder, call.getCalleeAttr(), inputs, allocateResults(values, call));
        return success();
      })
      .Default(refuse);
}

} // namespace

ConditionAttr readCondition(Values &values, Value condition) {
  Value buffer = values.getBuffer(condition);
  Expr holds = values.newSymbol("holds");
  ReadSizesOp::create(values.builder, ArrayRef<Expr>(holds), buffer);
  return ConditionAttr::get(holds.getContext(), holds - 1);
}

LogicalResult lowerBlock(Values &values, Block *from, Block *to) {
  Assertions assertions(to);
  values.builder.setInsertionPointToEnd(to);
  for (Operation &op : from->without_terminator()) {
    values.builder.setLoc(op.getLoc());
    if (auto call = dyn_cast<relax::CallTirOp>(op)) {
      if (failed(lowerKernelCall(values, assertions, call)))
        return failure();
      if (isObservable(call))
        assertions.continueAtEnd();
    } else if (!lowerValue(values, &op)) {
      if (failed(lowerInOrder(values, &op)))
        return failure();
      assertions.continueAtEnd();
    }
  }
  values.builder.setLoc(from->back().getLoc());
  return success();
}

} // namespace tir::bufferize
