// Knows which passes need which, and rebuilds a pipeline without some.

#include "driver/disable_passes.h"

#include <memory>
#include <optional>
#include <utility>

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir {
namespace {

constexpr StringLiteral kCodeGeneration = "code generation";

struct Need {
  StringRef pass, by;
};

constexpr Need kNeeds[] = {
    {"tir-set-target", "relax-block-layouts"}, {"tir-set-target", "relax-pack-weights"},
    {"tir-set-target", "tir-apply-rules"},     {"tir-set-target", kCodeGeneration},
    {"relax-legalize", "relax-fuse-ops"},      {"relax-legalize", "relax-bufferize"},
    {"relax-bufferize", "tir-plan-memory"},    {"relax-bufferize", "tir-to-upstream"},
    {"tir-check-accesses", "tir-apply-rules"}, {"tir-check-accesses", "tir-to-upstream"},
    {"tir-plan-memory", "tir-to-upstream"},    {"tir-to-upstream", kCodeGeneration},
    {"tir-fix-dims", kCodeGeneration},         {"tir-bind-inputs", kCodeGeneration},
};

/// Copies the text of nested pipelines without the passes that `keep` refuses. MLIR offers no other
/// view of them.
std::string filterText(StringRef text, function_ref<bool(StringRef)> keep) {
  std::string kept;
  while (!text.empty()) {
    size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || !StringRef("(),").contains(text[end]));
         ++end)
      depth += (text[end] == '{') - (text[end] == '}');
    StringRef element = text.take_front(end), delimiter = text.substr(end, 1);
    text = text.substr(end + 1);
    if (delimiter == "(" || (!element.empty() && keep(element.split('{').first)))
      kept += (kept.empty() || kept.back() == '(' ? "" : ",") + element.str();
    if (delimiter != ",")
      kept += delimiter;
  }
  return kept;
}

/// A pass manager cannot give a pass up, and one from a plugin may have no name to be made again
/// by.
struct Slot : OpPassManager::pass_iterator {
  using OpPassManager::pass_iterator::wrapped;
};

/// Returns the names of all the passes that were there, in order.
FailureOr<SmallVector<std::string>> removePasses(PassManager &manager,
                                                 ArrayRef<std::string> names) {
  SmallVector<std::unique_ptr<Pass>> passes;
  for (auto pass = manager.begin(); pass != manager.end(); ++pass)
    passes.push_back(std::move(*Slot{pass}.wrapped()));
  manager.clear();

  SmallVector<std::string> order;
  for (std::unique_ptr<Pass> &pass : passes) {
    bool changed = false;
    auto keep = [&](StringRef name) {
      order.push_back(name.str());
      bool disabled = llvm::is_contained(names, name);
      changed |= disabled;
      return !disabled;
    };
    std::string rest;
    if (pass->getArgument().empty()) {
      llvm::raw_string_ostream stream(rest);
      pass->printAsTextualPipeline(stream);
      rest = filterText(rest, keep);
    } else {
      keep(pass->getArgument());
    }
    if (!changed)
      manager.addPass(std::move(pass));
    else if (!rest.empty() && failed(parsePassPipeline(rest, manager)))
      return failure();
  }
  return order;
}

LogicalResult refuseUnknown(Location loc, StringRef name, ArrayRef<std::string> order) {
  SetVector<StringRef> known(order.begin(), order.end());
  InFlightDiagnostic error = emitError(loc) << "cannot disable the unknown pass '" << name << "'";
  if (std::optional<StringRef> nearest = annotation::findNearest(name, known.getArrayRef()))
    error << "; did you mean '" << *nearest << "'?";
  if (!known.empty())
    error.attachNote() << "the pipeline runs " << llvm::join(known, ", ");
  return error;
}

} // namespace

LogicalResult disablePasses(PassManager &manager, ArrayRef<std::string> names, bool generatesCode) {
  if (names.empty())
    return success();
  FailureOr<SmallVector<std::string>> order = removePasses(manager, names);
  if (failed(order))
    return failure();

  Location loc = UnknownLoc::get(manager.getContext());
  for (const std::string &name : names) {
    auto *first = llvm::find(*order, name);
    if (first == order->end() && !PassInfo::lookup(name))
      return refuseUnknown(loc, name, *order);
    if (first == order->end()) {
      emitWarning(loc) << "the disabled pass '" << name << "' is not in the pipeline";
      continue;
    }
    for (auto [pass, by] : kNeeds) {
      if (pass != name || llvm::is_contained(names, by))
        continue;
      if (llvm::is_contained(ArrayRef(first, order->end()), by))
        return emitError(loc) << "cannot disable '" << name << "': '" << by << "' needs it";
      if (by == kCodeGeneration && generatesCode)
        return emitError(loc) << "cannot disable '" << name << "': " << by << " needs it";
    }
  }
  return success();
}

} // namespace tir
