// Warns of annotations that no pass honoured.

#include "ir/annotations/survival.h"
#include "passes/annotate/passes.h"

namespace tir {

#define GEN_PASS_DEF_WARNUNUSEDANNOTATIONSPASS
#include "passes/annotate/passes.h.inc"

namespace {

struct WarnUnusedAnnotations : impl::WarnUnusedAnnotationsPassBase<WarnUnusedAnnotations> {
  void runOnOperation() override { warnUnusedAnnotations(getOperation()); }
};

} // namespace
} // namespace tir
