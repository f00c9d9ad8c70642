// Stores a manifest on a module as a dictionary, and reads and checks it.

#include "lowering/upstream/manifest.h"

#include <array>
#include <iterator>

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/tir/constants.h"
#include "ir/tir/types.h"

using namespace mlir;

namespace tir {
namespace {

using Param = Manifest::Param;

/// In the order of Param::Kind.
constexpr std::array<StringLiteral, 4> kKindNames = {"tensor", "scalar", "size", "parameter"};

// The fields of each record, for both directions. An optional list is left out if it is empty.

constexpr bool kOptional = true;

void mapFields(auto &field, Param &param) {
  field("name", param.name);
  field("kind", param.kind);
  field("type", param.elementType);
  field("shape", param.shape);
}

void mapFields(auto &field, Manifest::KernelCall &call) {
  field("name", call.name);
  field("source", call.source);
  field("work", call.work, kOptional);
}

void mapFields(auto &field, Manifest::Function &function) {
  field("name", function.name);
  field("entry", function.entry);
  field("symbols", function.symbols);
  field("finds", function.finds, kOptional);
  field("inputs", function.inputs);
  field("outputs", function.outputs);
  field("workspace", function.workspaceBytes);
  field("scratch", function.scratchBytes);
  field("kernel_calls", function.kernelCalls);
}

void mapFields(auto &field, Manifest::Constant &constant) {
  field("value", constant.value);
  field("type", constant.elementType);
  field("offset", constant.offset);
  field("bytes", constant.bytes);
}

void mapFields(auto &field, Manifest::External &external) { field("name", external.name); }

void mapFields(auto &field, Manifest &manifest) {
  field("functions", manifest.functions);
  field("prepare", manifest.prepare, kOptional);
  field("constants", manifest.constants);
  field("externals", manifest.externals, kOptional);
}

struct Writer {
  Attribute write(const std::string &text) { return builder.getStringAttr(text); }
  Attribute write(int64_t number) { return builder.getI64IntegerAttr(number); }
  Attribute write(Attribute value) { return value; }
  Attribute write(Type type) { return TypeAttr::get(type); }
  Attribute write(Param::Kind kind) {
    return builder.getStringAttr(kKindNames[llvm::to_underlying(kind)]);
  }
  Attribute write(ArrayRef<Expr> exprs) { return ExprListAttr::get(builder.getContext(), exprs); }
  template <typename Record>
  Attribute write(std::vector<Record> &records) {
    return builder.getArrayAttr(
        llvm::map_to_vector(records, [&](Record &record) { return writeRecord(record); }));
  }
  Attribute write(Expr expr) { return expr; }

  Attribute writeRecord(auto &record) {
    NamedAttrList fields;
    auto field = [&](StringRef key, auto &value, bool isOptional = false) {
      if constexpr (requires { value.empty(); })
        if (isOptional && value.empty())
          return;
      fields.set(key, write(value));
    };
    mapFields(field, record);
    return fields.getDictionary(builder.getContext());
  }

  Builder builder;
};

/// Each `read` tells whether the attribute has the right form.
struct Reader {
  template <typename Kind>
  static bool readAs(Attribute value, auto use) {
    auto typed = dyn_cast<Kind>(value);
    if (typed)
      use(typed);
    return bool(typed);
  }
  static bool read(Attribute value, std::string &text) {
    return readAs<StringAttr>(value, [&](StringAttr given) { text = given.str(); });
  }
  static bool read(Attribute value, int64_t &number) {
    auto given = dyn_cast<IntegerAttr>(value);
    number = given && given.getType().isSignlessInteger(64) ? given.getInt() : -1;
    return number >= 0;
  }
  static bool read(Attribute value, Attribute &any) { return bool(any = value); }
  static bool read(Attribute value, Expr &expr) { return bool(expr = dyn_cast<Expr>(value)); }
  static bool read(Attribute value, Type &type) {
    return readAs<TypeAttr>(value, [&](TypeAttr given) { type = given.getValue(); }) &&
           isElementType(type);
  }
  static bool read(Attribute value, Param::Kind &kind) {
    std::string name;
    read(value, name);
    const auto *found = llvm::find(kKindNames, name);
    kind = static_cast<Param::Kind>(found - kKindNames.begin());
    return found != kKindNames.end();
  }
  static bool read(Attribute value, SmallVector<Expr> &exprs) {
    return readAs<ExprListAttr>(
        value, [&](ExprListAttr given) { llvm::append_range(exprs, given.getValue()); });
  }
  template <typename Record>
  bool read(Attribute value, std::vector<Record> &records) {
    auto list = dyn_cast<ArrayAttr>(value);
    return list && llvm::all_of(list, [&](Attribute item) {
             return readRecord(item, records.emplace_back());
           });
  }

  bool readRecord(Attribute value, auto &record) {
    auto fields = dyn_cast<DictionaryAttr>(value);
    auto field = [&](StringRef key, auto &member, bool isOptional = false) {
      bool isValid = fields.contains(key) ? read(fields.get(key), member) : isOptional;
      if (!isValid && badField.empty())
        badField = key;
    };
    if (fields)
      mapFields(field, record);
    return fields && badField.empty();
  }

  /// The innermost field that is missing or malformed.
  StringRef badField;
};

LogicalResult reject(ModuleOp module, const Twine &cause) {
  return emitError(module.getLoc())
         << "'" << Manifest::kAttribute << "' " << cause.str()
         << "; run --tir-to-upstream on the earlier stage again rather than editing it";
}

/// Whether the runtime can find each symbol from the inputs, and each size from the symbols.
bool bindsItsSymbols(const Manifest::Function &function) {
  llvm::SetVector<Expr> bound;
  llvm::SetVector<Expr> used;
  for (const Param &input : function.inputs) {
    if (input.kind == Param::Kind::Size)
      bound.insert(Expr::symbol(input.elementType.getContext(), input.name));
    bound.insert_range(
        llvm::make_filter_range(input.shape, [](Expr size) { return size.isSymbol(); }));
  }
  SmallVector<Expr> sizes{function.workspaceBytes, function.scratchBytes};
  for (const Manifest::KernelCall &call : function.kernelCalls)
    sizes.append(call.work);
  for (const Param &input : function.inputs)
    sizes.append(input.shape);
  for (const Param &output : function.outputs)
    llvm::copy_if(output.shape, std::back_inserter(sizes),
                  [&](Expr size) { return !llvm::is_contained(function.finds, size); });
  for (Expr size : sizes)
    size.collectSymbols(used);
  return llvm::none_of(sizes, [](Expr size) { return size.isTooLarge(); }) &&
         std::ranges::is_permutation(bound, function.symbols) &&
         llvm::all_of(used, [&](Expr symbol) { return bound.contains(symbol); });
}

bool isParameter(const Param &param) { return param.kind == Param::Kind::Parameter; }

bool hasConstantShape(const Param &param) {
  return llvm::all_of(param.shape, [](Expr size) { return size.getConstant().has_value(); });
}

bool hasConsistentKinds(const Manifest::Function &function) {
  auto isSize = [](const Param &param) { return param.kind == Param::Kind::Size; };
  auto isTensor = [](const Param &param) { return param.kind == Param::Kind::Tensor; };
  return llvm::all_of(function.outputs, isTensor) &&
         std::ranges::is_partitioned(function.inputs, std::not_fn(isSize)) &&
         llvm::all_of(function.inputs, [&](const Param &input) {
           return isTensor(input) || (isParameter(input) && hasConstantShape(input)) ||
                  (input.shape.empty() && (!isSize(input) || input.elementType.isInteger(64)));
         });
}

FunctionType getEntryType(const Manifest::Function &function, Builder builder) {
  SmallVector<Type> types;
  for (const Param &param : llvm::concat<const Param>(function.inputs, function.outputs)) {
    if (param.kind == Param::Kind::Tensor || isParameter(param))
      types.push_back(MemRefType::get({0}, getStorageType(param.elementType)));
    else if (param.kind == Param::Kind::Scalar)
      types.push_back(getStorageType(param.elementType));
  }
  types.append(function.symbols.size(), builder.getIndexType());
  types.push_back(MemRefType::get({0}, builder.getI8Type()));
  return builder.getFunctionType(types, {});
}

LogicalResult checkFunctions(ModuleOp module, const SymbolTable &symbols,
                             const Manifest &manifest) {
  llvm::StringSet<> names;
  for (const Manifest::Function &function : manifest.functions) {
    std::string subject = "describes '" + function.name + "' ";
    if (!names.insert(function.name).second)
      return reject(module, subject + "twice");
    if (!hasConsistentKinds(function) || !bindsItsSymbols(function))
      return reject(module, subject + "with arguments and symbols that do not fit together");
    if (function.name == manifest.prepare && (!llvm::all_of(function.inputs, isParameter) ||
                                              !llvm::all_of(function.outputs, hasConstantShape)))
      return reject(module, subject + "as 'prepare', but with inputs or with sizes that vary");
    auto entry = symbols.lookup<func::FuncOp>(function.entry);
    if (!entry || entry.isExternal())
      return reject(module, subject + "by '" + function.entry + "', which the module lacks");
    if (entry.getFunctionType() != getEntryType(function, Builder(module)))
      return reject(module, subject + "with other arguments than '" + function.entry + "' has");
  }
  if (!manifest.prepare.empty() && !names.contains(manifest.prepare))
    return reject(module, "does not describe '" + manifest.prepare + "'");
  return success();
}

LogicalResult checkConstants(ModuleOp module, const SymbolTable &symbols,
                             const Manifest &manifest) {
  int64_t end = 0;
  for (const Manifest::Constant &constant : manifest.constants) {
    if (constant.offset < end || constant.offset % Manifest::kAlignment != 0 ||
        llvm::AddOverflow(constant.offset, constant.bytes, end))
      return reject(module, "has a misplaced constant at " + Twine(constant.offset));

    int64_t elementBytes = getElementBytes(constant.elementType);
    SmallVector<int64_t> shape{constant.bytes / elementBytes};
    auto dense = dyn_cast<DenseElementsAttr>(constant.value);
    if (constant.bytes % elementBytes != 0 || (dense && dense.getNumElements() != shape.front()))
      return reject(module, "has a constant of the wrong size at " + Twine(constant.offset));
    if (dense)
      shape = llvm::to_vector(dense.getType().getShape());
    auto sizes = llvm::map_to_vector(
        shape, [&](int64_t size) { return Expr::constant(module.getContext(), size); });
    if (failed(verifyConstant(module, constant.value, sizes, constant.elementType)))
      return failure();
  }
  auto global = symbols.lookup<memref::GlobalOp>(kWeightsGlobal);
  if ((global ? global.getType().getNumElements() : 0) != end)
    return reject(module, "has other constants than '" + kWeightsGlobal + "' has room for");
  return success();
}

} // namespace

FunctionType getServiceType(MLIRContext *context, StringRef name) {
  Builder builder(context);
  Type integer = builder.getIndexType();
  Type bytes = MemRefType::get({0}, builder.getI8Type());
  Type words = MemRefType::get({0}, builder.getI64Type());
  auto type = [&](ArrayRef<Type> inputs, ArrayRef<Type> results) {
    return builder.getFunctionType(inputs, results);
  };
  return llvm::StringSwitch<FunctionType>(name)
      .Case(kScratchFunction, type({}, {bytes}))
      .Case(kOnKernelFunction, type({builder.getI64Type()}, {}))
      .Case(kShowFunction, type({integer, integer}, {}))
      .Case(kReserveFunction, type({integer, integer}, {bytes}))
      .Case(kResizeOutputFunction, type({integer, words}, {bytes}))
      .Case(kReserveScratchFunction, type({integer}, {integer}))
      .Case(kPrintFunction, type({bytes, words, integer}, {}))
      .Case(kCallExternalFunction, type({integer, words, integer, integer}, {integer}))
      .Case(kLaunchFunction, type({integer, integer, words}, {integer}))
      .Cases({kReadDeviceFunction, kWriteDeviceFunction},
             type({integer, integer, integer}, {integer}))
      .Case(kCountThreadsFunction, type({}, {integer}))
      .Default(FunctionType());
}

Type getStorageType(Type elementType) {
  return elementType.isInteger(1) ? IntegerType::get(elementType.getContext(), 8)
                                  : getValueType(elementType);
}

DLDataType getDataType(Type elementType) {
  constexpr uint8_t kBool = 6; // Older headers of DLPack lack it.
  uint8_t code = elementType.isUnsignedInteger() ? kDLUInt : kDLInt;
  if (elementType.isFloat())
    code = elementType.isBF16() ? kDLBfloat : kDLFloat;
  return {elementType.isInteger(1) ? kBool : code,
          static_cast<uint8_t>(8 * getElementBytes(elementType)), /*lanes=*/1};
}

FailureOr<Manifest> Manifest::of(ModuleOp module) {
  Attribute value = module->getAttr(kAttribute);
  if (!value)
    return emitError(module.getLoc(), "the module has no manifest; run --tir-to-upstream first");
  Manifest manifest;
  if (Reader reader; !reader.readRecord(value, manifest))
    return reject(module, reader.badField.empty()
                              ? "must be a dictionary"
                              : ("lacks a valid '" + reader.badField + "'").str());
  for (Operation &op : *module.getBody())
    if (!isa<func::FuncOp, memref::GlobalOp, ModuleOp>(op))
      return reject(module, "does not describe the module's '" + op.getName().getStringRef() + "'");
  SymbolTable symbols(module);
  if (failed(checkFunctions(module, symbols, manifest)) ||
      failed(checkConstants(module, symbols, manifest)))
    return failure();
  return manifest;
}

void Manifest::attachTo(ModuleOp module) const {
  Manifest copy = *this;
  module->setAttr(kAttribute, Writer{Builder(module)}.writeRecord(copy));
}

} // namespace tir
