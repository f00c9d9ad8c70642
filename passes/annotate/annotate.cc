// Attaches an annotation that is given on the command line.

#include <functional>
#include <set>
#include <string>

#include "llvm/ADT/StringExtras.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include "ir/annotations/annotation.h"
#include "ir/annotations/verify.h"
#include "passes/annotate/passes.h"
#include "support/input.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_ANNOTATEPASS
#include "passes/annotate/passes.h.inc"

namespace {

/// MLIR ends an option at any space outside quotes and braces, which would cut `[1, 2]` in two.
std::string removeSpacesInLists(StringRef options) {
  std::string result;
  int depth = 0;
  bool quoted = false;
  for (char c : options) {
    quoted ^= c == '"';
    if (!quoted)
      depth += (c == '[') - (c == ']');
    if (c != ' ' || quoted || depth <= 0)
      result += c;
  }
  return result;
}

/// MLIR strips the quotes of a string and the braces of a record from an option, so they are
/// restored here. A word that happens to name a type is a string too.
Attribute parseValue(const std::string &text, MLIRContext *context) {
  if (text.empty())
    return UnitAttr::get(context);
  if (findExcessiveNesting(text))
    return StringAttr::get(context, text);
  ScopedDiagnosticHandler silence(context, [](Diagnostic &) {});
  Attribute value = parseAttribute(text, context);
  if (!value && StringRef(text).contains('='))
    value = parseAttribute("{" + text + "}", context);
  bool isWord = !value || (isa<TypeAttr>(value) && text != "none");
  return isWord ? StringAttr::get(context, text) : value;
}

struct Annotate : impl::AnnotatePassBase<Annotate> {
  using Base::Base;

  LogicalResult initializeOptions(StringRef options,
                                  function_ref<LogicalResult(const Twine &)> onError) override {
    return Base::initializeOptions(removeSpacesInLists(options), onError);
  }

  void runOnOperation() override {
    if (failed(annotate()))
      signalPassFailure();
  }

  LogicalResult annotate() {
    if (key.empty())
      return emitOptionError() << "needs a key, as in --tir-annotate='key=tir.unroll value=4'";
    const AnnotationKey *declared = AnnotationKey::find(key);
    if (!declared && !namesPlace()) {
      InFlightDiagnostic error = emitOptionError()
                                 << "was given the unknown annotation '" << key << "'";
      noteNearestAnnotation(error, key);
      return error;
    }
    FailureOr<SmallVector<Site>> sites = select(declared);
    if (failed(sites))
      return failure();
    Attribute parsed = parseValue(value, &getContext());
    countStatistic("annotations attached", std::ssize(*sites));
    return success(llvm::all_of(
        *sites, [&](Site site) { return succeeded(setAnnotation(site, key, parsed)); }));
  }

  bool namesPlace() const {
    return !opName.empty() || !block.empty() || !loop.empty() || !argument.empty();
  }

  /// `declared` may be null if the options name a place.
  FailureOr<SmallVector<Site>> select(const AnnotationKey *declared) {
    SmallVector<Site> sites;
    getOperation()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) { llvm::append_range(sites, Site::allOf(op)); });
    if (failed(narrow(sites, "function", function, getFunctionName)) ||
        failed(narrow(sites, "op", opName, getOpName)) ||
        failed(narrow(sites, "block", block, getNameIf("tir.block"))) ||
        failed(narrow(sites, "loop", loop, getNameIf("tir.for"))) ||
        failed(
            narrow(sites, "argument", argument, [&](Site site) { return getArgumentName(site); })))
      return failure();

    // A place that the user named must take the key, or say why not.
    if (namesPlace())
      return sites;
    llvm::erase_if(sites, [&](Site site) { return !declared->mayStandOn(site); });
    if (sites.empty())
      return emitOptionError() << "found no place for '" << key << "', which belongs on "
                               << declared->describeCarriers();
    return sites;
  }

  /// Keeps the sites whose name is `wanted`, if that is given. `getName` is empty for the sites
  /// that are not of the `kind`.
  LogicalResult narrow(SmallVector<Site> &sites, StringRef kind, const std::string &wanted,
                       function_ref<std::string(Site)> getName) {
    if (wanted.empty())
      return success();
    std::set<std::string> others;
    llvm::erase_if(sites, [&](Site site) { return *others.insert(getName(site)).first != wanted; });
    if (!sites.empty())
      return success();
    others.erase("");
    InFlightDiagnostic error = emitOptionError()
                               << "found no " << kind << " named '" << wanted << "'";
    if (!others.empty())
      error.attachNote() << "the choices are: " << llvm::join(others, ", ");
    return error;
  }

  static std::string getFunctionName(Site site) {
    Operation *op = site.getOp();
    Operation *parent =
        isa<FunctionOpInterface>(op) ? op : op->getParentOfType<FunctionOpInterface>();
    return parent ? Site(parent).getName().str() : "";
  }

  static std::string getOpName(Site site) {
    StringRef name = site.getOp()->getName().getStringRef();
    return site.matches(name) ? name.str() : "";
  }

  static std::function<std::string(Site)> getNameIf(StringRef carrier) {
    return [=](Site site) { return site.matches(carrier) ? site.getName().str() : ""; };
  }

  std::string getArgumentName(Site site) const {
    if (!site.matches(kFunctionArguments))
      return "";
    std::string position = std::to_string(site.getIndex());
    return site.getName().empty() || position == argument ? position : site.getName().str();
  }

  InFlightDiagnostic emitOptionError() {
    return emitError(UnknownLoc::get(&getContext())) << "--tir-annotate ";
  }
};

} // namespace
} // namespace tir
