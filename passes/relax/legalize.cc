// Turns each operator into a kernel and a call of it.

#include "lowering/operators/legalize.h"

#include "passes/relax/passes.h"

namespace tir {

#define GEN_PASS_DEF_RELAXLEGALIZE
#include "passes/relax/passes.h.inc"

namespace {

struct RelaxLegalize : impl::RelaxLegalizeBase<RelaxLegalize> {
  void runOnOperation() override {
    if (failed(legalizeOperators(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace tir
