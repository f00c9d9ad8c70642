// Wraps libMLIR's greedy driver, to bound it, and its pattern applicator, to trace it.

#include "support/interpose.h"

#include <dlfcn.h>
#include <string>

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include "support/rewrite.h"

using namespace mlir;

namespace {

raw_ostream *traceStream = nullptr;

/// libMLIR's own definition of the function that called this one.
template <typename Function>
[[gnu::noinline]] Function *findOriginal() {
  Dl_info caller;
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, caller.dli_sname));
}

/// Listens to a rewriter for as long as it tries patterns on one op.
class Tracer : public RewriterBase::ForwardingListener {
public:
  Tracer(RewriterBase &rewriter, Operation *op)
      : ForwardingListener(rewriter.getListener()), rewriter(rewriter),
        previous(rewriter.getListener()), loc(op->getLoc()), opName(op->getName()) {
    rewriter.setListener(this);
  }
  ~Tracer() override { rewriter.setListener(previous); }

  void notifyMatchFailure(Location at, function_ref<void(Diagnostic &)> explain) override {
    Diagnostic diagnostic(at, DiagnosticSeverity::Remark);
    explain(diagnostic);
    reason = diagnostic.str();
  }

  void printApplied(const Pattern &pattern) {
    printLocation() << "applied " << tir::getPatternName(pattern) << " to '" << opName << "'\n";
    reason.clear();
  }

  void printRefused(const Pattern &pattern) {
    printLocation() << "refused " << tir::getPatternName(pattern) << " on '" << opName
                    << "': " << (reason.empty() ? "no reason given" : reason) << '\n';
    reason.clear();
  }

private:
  raw_ostream &printLocation() {
    if (auto source = loc->findInstanceOf<FileLineColLoc>())
      return *traceStream << source.getFilename().getValue() << ':' << source.getLine() << ':'
                          << source.getColumn() << ": ";
    return *traceStream << loc << ": ";
  }

  RewriterBase &rewriter;
  OpBuilder::Listener *previous;
  // Copied, because a pattern that applies may erase the op.
  Location loc;
  OperationName opName;
  std::string reason;
};

} // namespace

void tir::traceRewritesTo(raw_ostream *stream) { traceStream = stream; }

LogicalResult mlir::applyPatternsGreedily(Region &region, const FrozenRewritePatternSet &patterns,
                                          GreedyRewriteConfig config, bool *changed) {
  static auto *original = findOriginal<LogicalResult(Region &, const FrozenRewritePatternSet &,
                                                     GreedyRewriteConfig, bool *)>();
  return tir::detail::driveToFixedPoint(region, config, [&](GreedyRewriteConfig bounded) {
    return original(region, patterns, bounded, changed);
  });
}

LogicalResult
PatternApplicator::matchAndRewrite(Operation *op, PatternRewriter &rewriter,
                                   function_ref<bool(const Pattern &)> canApply,
                                   function_ref<void(const Pattern &)> onFailure,
                                   function_ref<LogicalResult(const Pattern &)> onSuccess) {
  static auto *original =
      findOriginal<LogicalResult(PatternApplicator *, Operation *, PatternRewriter &,
                                 decltype(canApply), decltype(onFailure), decltype(onSuccess))>();
  if (!traceStream)
    return original(this, op, rewriter, canApply, onFailure, onSuccess);

  Tracer tracer(rewriter, op);
  auto traceFailure = [&](const Pattern &pattern) {
    tracer.printRefused(pattern);
    if (onFailure)
      onFailure(pattern);
  };
  auto traceSuccess = [&](const Pattern &pattern) {
    tracer.printApplied(pattern);
    return onSuccess ? onSuccess(pattern) : success();
  };
  return original(this, op, rewriter, canApply, traceFailure, traceSuccess);
}
