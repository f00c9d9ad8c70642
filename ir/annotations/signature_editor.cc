// Gathers changes to a function's signature, and makes them together.

#include "ir/annotations/signature_editor.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/annotations/keys.h"

using namespace mlir;

namespace tir {

SignatureEditor::SignatureEditor(FunctionOpInterface function)
    : function(function), argumentTypes(function.getArgumentTypes()),
      resultTypes(function.getResultTypes()) {
  for (unsigned position : llvm::seq(function.getNumArguments()))
    arguments.emplace_back(function.getArgAttrDict(position));
  for (unsigned position : llvm::seq(function.getNumResults()))
    results.emplace_back(function.getResultAttrDict(position));
}

SignatureEditor::~SignatureEditor() {
  auto toDictionary = [&](NamedAttrList &list) {
    return list.getDictionary(function.getContext());
  };
  function.setFunctionTypeAttr(TypeAttr::get(function.cloneTypeWith(argumentTypes, resultTypes)));
  function.setAllArgAttrs(llvm::map_to_vector(arguments, toDictionary));
  function.setAllResultAttrs(llvm::map_to_vector(results, toDictionary));
}

NamedAttrList &SignatureEditor::getAttrs(Site site) {
  return (site.matches(kFunctionArguments) ? arguments : results)[site.getIndex()];
}

void SignatureEditor::nameArgument(unsigned position, StringRef name) {
  arguments[position].set(kName.getName(), StringAttr::get(function.getContext(), name));
}

void SignatureEditor::nameResult(unsigned position, StringRef name) {
  results[position].set(kName.getName(), StringAttr::get(function.getContext(), name));
}

Value SignatureEditor::addParameter(StringRef name, Type type, Location loc) {
  argumentTypes.push_back(type);
  arguments.emplace_back().set(kParameter.getName(),
                               kParameter.getType().write(function.getContext(), true));
  nameArgument(arguments.size() - 1, name);
  return function.front().addArgument(type, loc);
}

void SignatureEditor::addResult(StringRef name, Type type) {
  resultTypes.push_back(type);
  results.emplace_back();
  nameResult(results.size() - 1, name);
}

} // namespace tir
