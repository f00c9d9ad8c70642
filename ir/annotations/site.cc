// Reads, writes and names the places where annotations stand.

#include "ir/annotations/site.h"

#include <string>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include "ir/annotations/keys.h"

using namespace mlir;

namespace tir {

Site Site::argument(Operation *function, unsigned index) {
  return {function, Kind::Argument, index};
}

Site Site::result(Operation *function, unsigned index) { return {function, Kind::Result, index}; }

SmallVector<Site, 1> Site::allOf(Operation *op) {
  SmallVector<Site, 1> sites = {op};
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    for (unsigned index : llvm::seq(function.getNumArguments()))
      sites.push_back(argument(op, index));
    for (unsigned index : llvm::seq(function.getNumResults()))
      sites.push_back(result(op, index));
  }
  return sites;
}

bool Site::matches(StringRef carrier) const {
  if (kind != Kind::Op)
    return carrier == (kind == Kind::Argument ? kFunctionArguments : kFunctionResults);
  // A plugin's operator has a dialect of its own, and is known by the type of its result.
  if (carrier.consume_back(".*"))
    return op->getNumResults() > 0 && op->getNumRegions() == 0 &&
           (op->getName().getDialectNamespace() == carrier ||
            op->getResult(0).getType().getDialect().getNamespace() == carrier);
  return op->getName().getStringRef() == carrier;
}

StringRef Site::getName() const {
  Attribute name;
  if (kind != Kind::Op)
    name = getAttr(kName.getName());
  else if (matches("tir.block"))
    name = op->getAttr("name");
  else if (matches("tir.for"))
    name = op->getAttr("var");
  else if (isa<FunctionOpInterface>(op))
    name = op->getAttr(SymbolTable::getSymbolAttrName());
  auto string = dyn_cast_if_present<StringAttr>(name);
  return string ? string.getValue() : "";
}

std::string Site::describe() const {
  if (kind != Kind::Op) {
    std::string which = getName().empty() ? std::to_string(index) : '"' + getName().str() + '"';
    return llvm::formatv("{0} {1} of @{2}", kind == Kind::Argument ? "argument" : "result", which,
                         Site(op).getName());
  }
  if (getName().empty())
    return llvm::formatv("'{0}'", op->getName().getStringRef());
  if (isa<FunctionOpInterface>(op))
    return llvm::formatv("function @{0}", getName());
  return llvm::formatv("{0} \"{1}\"", matches("tir.block") ? "block" : "loop", getName());
}

Location Site::getLoc() const {
  if (kind != Kind::Argument)
    return op->getLoc();
  Region &body = cast<FunctionOpInterface>(op).getFunctionBody();
  if (index >= body.getNumArguments() || isa<UnknownLoc>(body.getArgument(index).getLoc()))
    return op->getLoc();
  return body.getArgument(index).getLoc();
}

SmallVector<NamedAttribute> Site::getAttrs() const {
  if (kind == Kind::Op)
    return llvm::to_vector_of<NamedAttribute>(op->getDiscardableAttrs());
  auto function = cast<FunctionOpInterface>(op);
  return SmallVector<NamedAttribute>(kind == Kind::Argument ? function.getArgAttrs(index)
                                                            : function.getResultAttrs(index));
}

Attribute Site::getAttr(StringRef name) const {
  if (kind == Kind::Op)
    return op->getDiscardableAttr(name);
  auto function = cast<FunctionOpInterface>(op);
  return kind == Kind::Argument ? function.getArgAttr(index, name)
                                : function.getResultAttr(index, name);
}

void Site::setAttr(StringRef name, Attribute value) const {
  auto key = StringAttr::get(getContext(), name);
  if (kind == Kind::Op)
    op->setDiscardableAttr(key, value);
  else if (kind == Kind::Argument)
    cast<FunctionOpInterface>(op).setArgAttr(index, key, value);
  else
    cast<FunctionOpInterface>(op).setResultAttr(index, key, value);
}

void Site::removeAttr(StringRef name) const {
  auto key = StringAttr::get(getContext(), name);
  if (kind == Kind::Op)
    op->removeDiscardableAttr(key);
  else if (kind == Kind::Argument)
    cast<FunctionOpInterface>(op).removeArgAttr(index, key);
  else
    cast<FunctionOpInterface>(op).removeResultAttr(index, key);
}

} // namespace tir
