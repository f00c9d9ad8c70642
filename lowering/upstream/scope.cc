// Emits index arithmetic, loops and branches, by what is known at each place of a function.

#include "lowering/upstream/scope.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// The most copies of a statement that the unrolled loops around it make together.
constexpr int64_t kMaxCopies = 1024;
constexpr size_t kMaxTermsInThread = 8;

/// Ranges cannot simplify such an expression, as a variable with one value has been replaced.
bool isPolynomial(Expr expr) {
  return llvm::all_of(expr.getTerms(), [](const Term &term) {
    return llvm::all_of(term.getFactors(), [](Expr factor) { return factor.isSymbol(); });
  });
}

/// The atom that is a factor of the most products in the sum, or null if none is in many.
Expr findFrequentFactor(ArrayRef<Term> terms) {
  llvm::SmallDenseMap<Expr, size_t> counts;
  Expr best;
  size_t most = kMaxTermsInThread;
  for (const Term &term : terms) {
    ArrayRef<Expr> factors = term.getFactors();
    for (Expr factor : factors)
      if (factors.size() > 1 && ++counts[factor] > most)
        most = counts[best = factor];
  }
  return best;
}

/// The `stride` and the `rest` for which the terms add up to `factor * stride + rest`.
std::pair<Expr, Expr> factorOut(ArrayRef<Term> terms, Expr factor) {
  Expr stride = factor.withValue(0), rest = stride;
  for (const Term &term : terms) {
    SmallVector<Expr> others(term.getFactors());
    if (auto *found = llvm::find(others, factor); found != others.end() && others.size() > 1) {
      others.erase(found);
      stride = stride + product(factor.getContext(), others) * term.coefficient;
    } else {
      rest = rest + term.monomial * term.coefficient;
    }
  }
  return {stride, rest};
}

/// Kernels number their points by such divisions, and long searches prove nothing of them.
bool dividesBySize(Expr expr) {
  bool divides = expr.getKind() == Expr::Kind::FloorDiv || expr.getKind() == Expr::Kind::Mod;
  return (divides && !expr.getOperands()[1].getConstant()) ||
         llvm::any_of(expr.getOperands(), dividesBySize);
}

/// The `a` and `b` for which `expr` is `a - b`, and neither has a negative term.
std::pair<Expr, Expr> splitBySign(Expr expr) {
  Expr added = expr.withValue(std::max<int64_t>(expr.getOffset(), 0));
  for (const Term &term : expr.getTerms())
    if (term.coefficient > 0)
      added = added + term.monomial * term.coefficient;
  Expr taken = added - expr;
  return taken.isTooLarge() ? std::pair(expr, expr.withValue(0)) : std::pair(added, taken);
}

} // namespace

Emitter::Emitter(FuncOp source, const TargetDescription &target, bool reference)
    : ImplicitLocOpBuilder(source.getLoc(), source.getContext()), target(target),
      reference(reference) {
  names.reserveSymbolsOf(source);
  lane = Expr::symbol(getContext(), names.claim("lane"));
}

Expr Emitter::getCounter(unsigned depth) {
  while (counters.size() <= depth)
    counters.push_back(Expr::symbol(getContext(), names.claim("counter")));
  return counters[depth];
}

Analyzer Scope::getAnalyzer(int64_t lanes) const {
  Analyzer inLanes = analyzer;
  if (lanes > 0)
    inLanes.bind(emitter.lane, Range::upTo(emitter.lane.withValue(lanes)));
  return inLanes;
}

Expr Scope::resolve(Expr expr, int64_t lanes) const {
  expr = expr.substitute(emitter.definitions);
  if (lanes == 1)
    expr = expr.substitute(emitter.lane, expr.withValue(0));
  if (emitter.reference || isPolynomial(expr))
    return expr;
  return expr.uses(emitter.lane) ? getAnalyzer(lanes).simplify(expr) : analyzer.simplify(expr);
}

std::optional<SmallVector<Expr>> Scope::resolveCondition(ArrayRef<Expr> nonNegative,
                                                         int64_t lanes) const {
  Analyzer known = getAnalyzer(lanes);
  auto holds = [&](Expr expr) {
    if (std::optional<int64_t> value = expr.getConstant())
      return *value >= 0;
    if (emitter.kernel && dividesBySize(expr))
      return known.getConstantLowerBound(expr).value_or(-1) >= 0;
    return !emitter.reference && known.proveNonNegative(expr);
  };
  SmallVector<Expr> open;
  for (Expr part : nonNegative) {
    part = resolve(part, lanes);
    if (holds(part) || llvm::is_contained(open, part))
      continue;
    if (holds(-part - 1))
      return std::nullopt;
    open.push_back(part);
  }
  return open;
}

Expr Scope::bindCounter(Expr count, Value value) {
  Expr counter = emitter.getCounter(analyzer.getDepth());
  analyzer.bind(counter, Range::upTo(count));
  bindSymbol(counter, value);
  return counter;
}

void Scope::assume(ArrayRef<Expr> nonNegative) {
  for (Expr part : nonNegative)
    if (!emitter.kernel || !dividesBySize(part))
      analyzer.assumeNonNegative(part);
}

Scope Scope::nestWithSymbolsOnly() const {
  Scope inner = nest();
  inner.inheritsOnlySymbols = true;
  return inner;
}

Value Scope::lookup(const Key &key) const {
  bool isSymbol = std::get<Expr>(key).isSymbol() && !std::get<1>(key);
  for (const Scope *scope = this; scope; scope = scope->parent)
    if (Value value = scope->values.lookup(key); value || (scope->inheritsOnlySymbols && !isSymbol))
      return value;
  return {};
}

Value Scope::emit(Expr expr) {
  Key key{expr, {}, 0, 0, {}};
  if (Value value = lookup(key))
    return value;
  return remember(key, compute(expr));
}

template <typename Op>
Value Scope::createWithoutOverflow(Value a, Value b) {
  using Flags = arith::IntegerOverflowFlags;
  return Op::create(emitter, a, b, emitter.reference ? Flags::none : Flags::nsw);
}

Value Scope::compute(Expr expr) {
  auto fold = [&](auto combine) {
    Value result = emit(expr.getOperands().front());
    for (Expr operand : expr.getOperands().drop_front())
      result = combine(result, emit(operand));
    return result;
  };
  switch (expr.getKind()) {
  case Expr::Kind::Constant:
    return arith::ConstantIndexOp::create(emitter, *expr.getConstant());
  case Expr::Kind::Sum:
    return computeSum(expr);
  case Expr::Kind::Product:
    return fold([&](Value a, Value b) { return createWithoutOverflow<arith::MulIOp>(a, b); });
  case Expr::Kind::FloorDiv:
  case Expr::Kind::Mod:
    return computeDivision(expr);
  case Expr::Kind::Min:
    return fold([&](Value a, Value b) -> Value { return arith::MinSIOp::create(emitter, a, b); });
  case Expr::Kind::Max:
    return fold([&](Value a, Value b) -> Value { return arith::MaxSIOp::create(emitter, a, b); });
  case Expr::Kind::Broadcast:
    return fold([&](Value a, Value b) -> Value {
      Value least = arith::MinSIOp::create(emitter, a, b), zero = emit(0);
      Value isEmpty = arith::CmpIOp::create(emitter, arith::CmpIPredicate::sle, least, zero);
      return arith::SelectOp::create(emitter, isEmpty, zero, arith::MaxSIOp::create(emitter, a, b));
    });
  case Expr::Kind::Symbol:
  case Expr::Kind::TooLarge:
    break;
  }
  // Every symbol in scope has a value, so substitution made the expression too large.
  if (!std::exchange(emitter.hasFailed, true))
    emitter.emitError(
        "an index or a size here overflows 64 bits or has too many terms; simplify it");
  return emit(0);
}

/// The constant comes last, so that the accesses of a tile differ only in their displacements.
Value Scope::computeSum(Expr sum) {
  // A kernel may become source code, which people read.
  if (emitter.kernel && sum.getOffset() <= 0) {
    Expr taken = sum.getOffset() < 0 ? -sum.withValue(sum.getOffset()) : splitBySign(sum).second;
    if (Expr rest = sum + taken; !rest.isTooLarge() && !rest.is(0) && !taken.is(0)) {
      Value first = emit(rest);
      return createWithoutOverflow<arith::SubIOp>(first, emit(taken));
    }
  }
  if (int64_t offset = sum.getOffset()) {
    Value base = emit(sum - offset);
    return createWithoutOverflow<arith::AddIOp>(base, emit(offset));
  }
  // A row of a concatenation is as long as all its parts. An index is multiplied by their sum.
  if (Expr factor = findFrequentFactor(sum.getTerms())) {
    auto [stride, rest] = factorOut(sum.getTerms(), factor);
    Value scale = emit(stride);
    Value scaled = createWithoutOverflow<arith::MulIOp>(emit(factor), scale);
    return rest.is(0) ? scaled : createWithoutOverflow<arith::AddIOp>(emit(rest), scaled);
  }
  if (Value value = computeBeforeThreads(sum))
    return value;
  Value total;
  for (const Term &term : sum.getTerms()) {
    Value value = emit(term.monomial);
    if (term.coefficient != 1)
      value = createWithoutOverflow<arith::MulIOp>(value, emit(term.coefficient));
    total = total ? createWithoutOverflow<arith::AddIOp>(total, value) : value;
  }
  return total;
}

/// The offset of a part of a concatenation is the sum of all the sizes before it. A parallel loop
/// takes such a sum as one value, and not each size. Null if `sum` has too few terms of that kind.
Value Scope::computeBeforeThreads(Expr sum) {
  Operation *loop = emitter.frame->getParentOp();
  if (sum.getTerms().size() <= kMaxTermsInThread || !isa_and_present<scf::ParallelOp>(loop))
    return {};
  auto isArgument = [&](Expr monomial) {
    auto argument = monomial.isSymbol() ? dyn_cast<BlockArgument>(emit(monomial)) : nullptr;
    return argument && isa_and_present<FunctionOpInterface>(argument.getOwner()->getParentOp());
  };
  Expr inner = sum.withValue(0);
  for (const Term &term : sum.getTerms())
    if (!isArgument(term.monomial))
      inner = inner + term.monomial * term.coefficient;
  Expr outer = sum - inner;
  if (outer.getTerms().size() <= kMaxTermsInThread)
    return {};
  if (!inner.is(0)) {
    Value base = emit(outer);
    return createWithoutOverflow<arith::AddIOp>(base, emit(inner));
  }

  // Code generators compute again in each thread what is not in a region.
  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPoint(loop);
  auto once = scf::ExecuteRegionOp::create(emitter, emitter.getIndexType());
  llvm::SaveAndRestore frame(emitter.frame, emitter.createBlock(&once.getRegion()));
  scf::YieldOp::create(emitter, nestWithSymbolsOnly().emit(sum));
  return once.getResult(0);
}

Value Scope::computeDivision(Expr division) {
  bool isMod = division.getKind() == Expr::Kind::Mod;
  Expr dividend = division.getOperands()[0];
  Expr divisor = division.getOperands()[1];
  Value a = emit(dividend);
  if (int64_t size = divisor.getConstant().value_or(0); size > 0 && llvm::isPowerOf2_64(size)) {
    if (isMod)
      return arith::AndIOp::create(emitter, a, emit(size - 1));
    return arith::ShRSIOp::create(emitter, a, emit(llvm::Log2_64(size)));
  }

  Value b = emit(divisor);
  if (!analyzer.proveNonNegative(divisor - 1))
    b = arith::MaxSIOp::create(emitter, b, emit(1));
  if (analyzer.proveNonNegative(dividend)) {
    if (isMod)
      return arith::RemUIOp::create(emitter, a, b);
    return arith::DivUIOp::create(emitter, a, b);
  }

  Value remainder = arith::RemSIOp::create(emitter, a, b);
  Value roundedUp = arith::CmpIOp::create(emitter, arith::CmpIPredicate::slt, remainder, emit(0));
  Value truncated = isMod ? remainder : arith::DivSIOp::create(emitter, a, b).getResult();
  Value corrected = arith::AddIOp::create(emitter, truncated, isMod ? b : emit(-1));
  return arith::SelectOp::create(emitter, roundedUp, corrected, truncated);
}

Value Scope::emitCondition(ArrayRef<Expr> nonNegative) {
  Value all;
  for (Expr part : nonNegative) {
    auto [more, less] = emitter.kernel ? splitBySign(part) : std::pair(part, part.withValue(0));
    Value value = emit(more);
    Value holds = arith::CmpIOp::create(emitter, arith::CmpIPredicate::sge, value, emit(less));
    all = all ? arith::AndIOp::create(emitter, all, holds) : holds;
  }
  return all ? all : arith::ConstantOp::create(emitter, emitter.getBoolAttr(true));
}

Values Scope::loop(Expr count, bool unroll, Values carried, LoopBody body) {
  std::optional<int64_t> known = count.getConstant();
  if (known && (*known <= 1 || (unroll && *known <= kMaxCopies / emitter.copies))) {
    llvm::SaveAndRestore copies(emitter.copies, emitter.copies * std::max<int64_t>(*known, 1));
    for (int64_t iteration = 0; iteration < *known; ++iteration)
      carried = body(*this, count.withValue(iteration), std::move(carried));
    return carried;
  }

  Value zero = emit(0);
  Value end = emit(count);
  auto emitBody = [&](OpBuilder &, Location, Value counter, ValueRange arguments) {
    Scope inner = nest();
    scf::YieldOp::create(emitter, body(inner, inner.bindCounter(count, counter), arguments));
  };
  return scf::ForOp::create(emitter, zero, end, emit(1), carried, emitBody).getResults();
}

Values Scope::loop(Expr variable, Range range, bool unroll, Values carried,
                   function_ref<Values(Scope &, Values)> body) {
  Expr begin = resolve(range.begin);
  return loop(resolveExtent(range), unroll, std::move(carried),
              [&](Scope &inner, Expr iteration, Values arguments) {
                emitter.define(variable, begin + iteration);
                return body(inner, std::move(arguments));
              });
}

Values Scope::branch(ArrayRef<Expr> nonNegative, Branch then, Branch otherwise) {
  std::optional<SmallVector<Expr>> open = resolveCondition(nonNegative);
  if (!open)
    return otherwise ? otherwise(*this) : Values();
  if (open->empty())
    return then(*this);

  auto emitThen = [&](OpBuilder &, Location) {
    Scope inner = nest();
    inner.assume(*open);
    scf::YieldOp::create(emitter, then(inner));
  };
  auto emitElse = [&](OpBuilder &, Location) {
    Scope inner = nest();
    if (open->size() == 1)
      inner.assume(-open->front() - 1);
    scf::YieldOp::create(emitter, otherwise(inner));
  };
  Value condition = emitCondition(*open);
  if (!otherwise)
    return scf::IfOp::create(emitter, condition, emitThen).getResults();
  return scf::IfOp::create(emitter, condition, emitThen, emitElse).getResults();
}

} // namespace tir::upstream
