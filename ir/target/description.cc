// Stores a target's description on a module as a dictionary, and reads it back.

#include "ir/target/description.h"

#include <cstdint>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;

namespace tir {
namespace {

// The numbers and flags of each record, for both directions. A number comes with its range. An
// optional one is left out where it is the least.

void mapFields(auto &&field, TargetDescription &target) {
  field("fma", target.hasFma);
  field.optional("dot_depth", target.dotDepth, 1, 4);
  field("vector_bytes", target.vectorBytes, 1, 256);
  field("vector_registers", target.vectorRegisters, 8, 256);
  field("l1_bytes", target.l1Bytes, 1 << 10, 1 << 30);
  field("l2_bytes", target.l2Bytes, 1 << 10, 1 << 30);
}

void mapFields(auto &&field, GpuDescription &gpu) {
  field("max_threads", gpu.maxThreads, 1, 1024);
  field("preferred_threads", gpu.preferredThreads, 1, 1024);
  field("shared_bytes", gpu.sharedBytes, 1 << 10, 1 << 20);
  field("warp_size", gpu.warpSize, 1, 64);
  field("cores", gpu.cores, 1, 1024);
  field("fast_shared_memory", gpu.hasFastSharedMemory);
  field("shuffles", gpu.hasShuffles);
  field("async_copies", gpu.hasAsyncCopies);
  field("tensor_cores", gpu.hasTensorCores);
  field("tf32", gpu.allowsTf32);
  field.optional("wgmma", gpu.hasWgmma);
}

/// In the order of the enum.
constexpr StringLiteral kCapabilityNames[] = {
    "layouts", "winograd", "bands", "batch_slices", "in_place_concatenation", "schedule_steps"};

struct Writer {
  void operator()(StringRef key, bool flag) { fields.set(key, builder.getBoolAttr(flag)); }
  void operator()(StringRef key, int64_t number, int64_t, int64_t) {
    fields.set(key, builder.getI64IntegerAttr(number));
  }
  void optional(StringRef key, bool flag) {
    if (flag)
      (*this)(key, flag);
  }
  void optional(StringRef key, int64_t number, int64_t least, int64_t most) {
    if (number != least)
      (*this)(key, number, least, most);
  }

  Builder builder;
  NamedAttrList fields;
};

/// Takes the fields that it reads, and keeps the first complaint.
struct Reader {
  void operator()(StringRef key, bool &flag) {
    auto given = dyn_cast_or_null<BoolAttr>(fields.erase(key));
    require(bool(given), "needs '" + key + "', true or false");
    flag = given && given.getValue();
  }
  void operator()(StringRef key, int64_t &number, int64_t least, int64_t most) {
    auto given = dyn_cast_or_null<IntegerAttr>(fields.erase(key));
    number = given && given.getType().isSignlessInteger(64) ? given.getInt() : -1;
    require(number >= least && number <= most,
            "needs '" + key + "', an integer from " + Twine(least) + " to " + Twine(most));
  }
  void optional(StringRef key, bool &flag) {
    if (fields.get(key))
      (*this)(key, flag);
  }
  void optional(StringRef key, int64_t &number, int64_t least, int64_t most) {
    number = least;
    if (fields.get(key))
      (*this)(key, number, least, most);
  }
  void require(bool holds, const Twine &otherwise) {
    if (!holds && complaint.empty())
      complaint = otherwise.str();
  }
  /// A misspelt field is the cause of a missing one, so it comes first.
  std::string finish() const {
    return fields.empty()
               ? complaint
               : "has the unknown field '" + fields.getAttrs().front().getName().str() + "'";
  }

  NamedAttrList fields;
  std::string complaint;
};

DictionaryAttr encode(TargetDescription target, MLIRContext *context) {
  Builder builder(context);
  Writer writer{builder};
  writer.fields.set("spec", builder.getStringAttr(target.spec));
  writer.fields.set("rules", builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(target.rules)));
  mapFields(writer, target);
  if (target.capabilities) {
    auto getName = [](Capability x) -> StringRef { return kCapabilityNames[int(x)]; };
    writer.fields.set("capabilities",
                      builder.getStrArrayAttr(llvm::map_to_vector(*target.capabilities, getName)));
  }
  if (target.gpu) {
    Writer gpu{builder};
    mapFields(gpu, *target.gpu);
    writer.fields.set("gpu", gpu.fields.getDictionary(context));
  }
  return writer.fields.getDictionary(context);
}

bool decode(Attribute value, std::vector<Capability> &capabilities) {
  auto names = dyn_cast<ArrayAttr>(value);
  return names && llvm::all_of(names, [&](Attribute name) {
           auto text = dyn_cast<StringAttr>(name);
           const auto *found = llvm::find(kCapabilityNames, text ? text.getValue() : "");
           capabilities.push_back(Capability(found - kCapabilityNames));
           return found != std::end(kCapabilityNames);
         });
}

/// These return what is wrong, or nothing.
std::string decode(Attribute value, GpuDescription &gpu) {
  auto fields = dyn_cast<DictionaryAttr>(value);
  if (!fields)
    return "needs 'gpu' to be a dictionary";
  Reader reader{fields};
  mapFields(reader, gpu);
  reader.require(llvm::isPowerOf2_64(gpu.warpSize) && llvm::isPowerOf2_64(gpu.preferredThreads) &&
                     gpu.preferredThreads <= gpu.maxThreads,
                 "needs 'warp_size' and 'preferred_threads' to be powers of two, the second at "
                 "most 'max_threads'");
  return reader.finish();
}

std::string decode(Attribute value, TargetDescription &target) {
  auto fields = dyn_cast<DictionaryAttr>(value);
  if (!fields)
    return "must be a dictionary";
  Reader reader{fields};
  auto spec = dyn_cast_or_null<StringAttr>(reader.fields.erase("spec"));
  reader.require(bool(spec), "needs the string 'spec'");
  target.spec = spec ? spec.str() : "";

  auto rules = dyn_cast_or_null<ArrayAttr>(reader.fields.erase("rules"));
  bool hasRules = rules && llvm::all_of(rules, llvm::IsaPred<StringAttr>);
  reader.require(hasRules, "needs 'rules', a list of strings");
  if (hasRules)
    for (StringRef rule : rules.getAsValueRange<StringAttr>())
      target.rules.push_back(rule.str());

  mapFields(reader, target);
  reader.require(llvm::isPowerOf2_64(target.vectorBytes),
                 "needs 'vector_bytes' to be a power of two");
  if (Attribute names = reader.fields.erase("capabilities"))
    reader.require(decode(names, target.capabilities.emplace()),
                   "needs 'capabilities' to be a list of some of " +
                       llvm::join(ArrayRef(kCapabilityNames), ", "));
  if (Attribute gpu = reader.fields.erase("gpu")) {
    std::string complaint = decode(gpu, target.gpu.emplace());
    reader.require(complaint.empty(), complaint);
  }
  return reader.finish();
}

} // namespace

FailureOr<TargetDescription> TargetDescription::of(Operation *op) {
  auto module = isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  Attribute value = module ? module->getAttr(kAttributeName) : Attribute();
  if (!value)
    return emitError(op->getLoc(),
                     "the module has no target; run --tir-set-target=target=cpu first");
  TargetDescription target;
  if (std::string complaint = decode(value, target); !complaint.empty())
    return emitError(module.getLoc())
           << "'" << kAttributeName << "' " << complaint
           << "; remove it, and let --tir-set-target=target=SPEC write it";
  return target;
}

FailureOr<TargetDescription> TargetDescription::ofOrDefault(ModuleOp module) {
  return module->hasAttr(kAttributeName) ? of(module) : TargetDescription();
}

void TargetDescription::attachTo(ModuleOp module) const {
  module->setAttr(kAttributeName, encode(*this, module.getContext()));
}

} // namespace tir
