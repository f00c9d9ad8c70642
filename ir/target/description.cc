// Stores a target's description on a module as a dictionary, and reads it back.

#include "ir/target/description.h"

#include <cstdint>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;

namespace tir {
namespace {

struct IntegerField {
  StringLiteral key;
  int64_t TargetDescription::*member;
  int64_t least, most;
};

constexpr IntegerField kIntegerFields[] = {
    {"vector_bytes", &TargetDescription::vectorBytes, 8, 256},
    {"vector_registers", &TargetDescription::vectorRegisters, 8, 256},
    {"l1_bytes", &TargetDescription::l1Bytes, 1 << 10, 1 << 30},
    {"l2_bytes", &TargetDescription::l2Bytes, 1 << 10, 1 << 30},
};

DictionaryAttr encode(const TargetDescription &target, MLIRContext *context) {
  Builder builder(context);
  NamedAttrList fields;
  fields.set("spec", builder.getStringAttr(target.spec));
  fields.set("rules", builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(target.rules)));
  fields.set("fma", builder.getBoolAttr(target.hasFma));
  for (const IntegerField &field : kIntegerFields)
    fields.set(field.key, builder.getI64IntegerAttr(target.*field.member));
  return fields.getDictionary(context);
}

FailureOr<TargetDescription> decode(Location loc, Attribute value) {
  auto malformed = [&](const Twine &cause) -> LogicalResult {
    return emitError(loc) << "'" << TargetDescription::kAttributeName << "' " << cause
                          << "; remove it, and let --tir-set-target=target=SPEC write it";
  };
  auto fields = dyn_cast<DictionaryAttr>(value);
  if (!fields)
    return malformed("must be a dictionary");

  TargetDescription target;
  DictionaryAttr known = encode(target, value.getContext());
  for (NamedAttribute field : fields)
    if (!known.contains(field.getName()))
      return malformed("has the unknown field '" + field.getName().getValue() + "'");

  auto spec = fields.getAs<StringAttr>("spec");
  if (!spec)
    return malformed("needs the string 'spec'");
  target.spec = spec.str();

  auto rules = fields.getAs<ArrayAttr>("rules");
  if (!rules || !llvm::all_of(rules, llvm::IsaPred<StringAttr>))
    return malformed("needs 'rules', a list of strings");
  for (StringRef rule : rules.getAsValueRange<StringAttr>())
    target.rules.push_back(rule.str());

  auto fma = fields.getAs<BoolAttr>("fma");
  if (!fma)
    return malformed("needs 'fma', true or false");
  target.hasFma = fma.getValue();

  for (const IntegerField &field : kIntegerFields) {
    auto number = fields.getAs<IntegerAttr>(field.key);
    if (!number || !number.getType().isSignlessInteger(64) || number.getInt() < field.least ||
        number.getInt() > field.most)
      return malformed("needs '" + field.key + "', an integer from " + Twine(field.least) + " to " +
                       Twine(field.most));
    target.*field.member = number.getInt();
  }
  if (!llvm::isPowerOf2_64(target.vectorBytes))
    return malformed("needs 'vector_bytes' to be a power of two");
  return target;
}

} // namespace

FailureOr<TargetDescription> TargetDescription::of(Operation *op) {
  auto module = isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  if (Attribute value = module ? module->getAttr(kAttributeName) : Attribute())
    return decode(module.getLoc(), value);
  return emitError(op->getLoc(), "the module has no target; run --tir-set-target=target=cpu first");
}

void TargetDescription::attachTo(ModuleOp module) const {
  module->setAttr(kAttributeName, encode(*this, module.getContext()));
}

} // namespace tir
