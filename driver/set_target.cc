// Parses a target's spec, and describes the target on the module.

#include <memory>
#include <string>

#include "codegen/target.h"
#include "driver/passes.h"
#include "ir/target/description.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRSETTARGET
#include "driver/passes.h.inc"

namespace {

StringRef dropQuotes(StringRef text) {
  for (StringRef quotes : {"{}", "''", "\"\""})
    if (text.size() >= 2 && text.front() == quotes.front() && text.back() == quotes.back())
      return text.drop_front().drop_back();
  return text;
}

struct SetTarget : impl::TirSetTargetBase<SetTarget> {
  using TirSetTargetBase::TirSetTargetBase;

  /// MLIR would end the option at the first space of the spec.
  LogicalResult initializeOptions(StringRef options,
                                  function_ref<LogicalResult(const Twine &)> fail) override {
    options = options.trim();
    if (options.empty())
      return success();
    if (!options.consume_front("target="))
      return fail("expected target=SPEC, such as target=cpu, but found '" + options + "'");
    spec = dropQuotes(options.ltrim()).str();
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<TargetDescription> previous;
    if (module->hasAttr(TargetDescription::kAttributeName) &&
        failed(previous = TargetDescription::of(module)))
      return signalPassFailure();
    if (spec.empty() && succeeded(previous))
      return;

    llvm::Expected<std::unique_ptr<Target>> target =
        parseTarget(spec.empty() ? "cpu" : spec.c_str());
    if (!target) {
      emitError(UnknownLoc::get(&getContext()), toString(target.takeError()));
      return signalPassFailure();
    }
    const TargetDescription &description = (*target)->getDescription();
    if (succeeded(previous) && previous->spec != description.spec)
      emitWarning(module.getLoc())
          << "the module was prepared for '" << previous->spec << "', and may be slow on '"
          << description.spec << "'; start from unscheduled IR";
    description.attachTo(module);
  }
};

} // namespace
} // namespace tir
