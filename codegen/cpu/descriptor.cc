// Writes the structures of runtime/abi.h as LLVM constants, field by field in the order of that
// file.

#include "codegen/cpu/descriptor.h"

#include <cstdint>
#include <functional>

#include "dlpack/dlpack.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"

#include "codegen/cpu/entry.h"
#include "ir/symbolic/expr.h"
#include "runtime/abi.h"

using namespace llvm;

namespace tir::cpu {
namespace {

using ParamKind = Manifest::Param::Kind;

TirSizeOp getSizeOp(Expr::Kind kind) {
  switch (kind) {
  case Expr::Kind::FloorDiv:
    return TIR_SIZE_FLOORDIV;
  case Expr::Kind::Mod:
    return TIR_SIZE_MOD;
  case Expr::Kind::Min:
    return TIR_SIZE_MIN;
  case Expr::Kind::Max:
    return TIR_SIZE_MAX;
  default:
    return TIR_SIZE_MUL;
  }
}

/// In the stack machine's steps, and with each size once, so that nesting does not double them.
/// Counted from 1 around a circle, 0 is the largest size.
Expr spellBroadcast(Expr atom) {
  static constexpr int64_t kCircle = int64_t{1} << 62;
  Expr largest = atom.withValue(0);
  for (Expr size : atom.getOperands())
    largest = max(largest, mod(max(size, 0) - 1, kCircle));
  return mod(largest + 1, kCircle);
}

void appendSteps(Expr expr, ArrayRef<Expr> symbols, SmallVectorImpl<TirSizeStep> &steps) {
  if (expr.isSymbol())
    return steps.push_back({TIR_SIZE_SYMBOL, find(symbols, expr) - symbols.begin()});
  if (expr.getKind() == Expr::Kind::Constant || expr.getKind() == Expr::Kind::Sum) {
    steps.push_back({TIR_SIZE_CONSTANT, expr.getOffset()});
    for (const Term &term : expr.getTerms()) {
      appendSteps(term.monomial, symbols, steps);
      steps.append({{TIR_SIZE_CONSTANT, term.coefficient}, {TIR_SIZE_MUL}, {TIR_SIZE_ADD}});
    }
    return;
  }
  if (expr.getKind() == Expr::Kind::Broadcast)
    return appendSteps(spellBroadcast(expr), symbols, steps);
  for (auto [position, operand] : enumerate(expr.getOperands())) {
    appendSteps(operand, symbols, steps);
    if (position > 0)
      steps.push_back({getSizeOp(expr.getKind())});
  }
}

TirParamKind getParamKind(ParamKind kind) {
  if (kind == ParamKind::Size)
    return TIR_PARAM_SIZE;
  return kind == ParamKind::Scalar ? TIR_PARAM_SCALAR : TIR_PARAM_TENSOR;
}

bool isParameter(const Manifest::Param &param) { return param.kind == ParamKind::Parameter; }

class DescriptorWriter {
public:
  explicit DescriptorWriter(Module &module) : module(module), builder(module.getContext()) {}

  Constant *descriptor(const Manifest &manifest, const Processor &processor,
                       const Provenance &provenance) {
    Constant *weights = module.getNamedGlobal(kWeightsGlobal);
    SmallVector<Constant *> requirements, functions, prepare;
    for (const Manifest::External &item : manifest.externals)
      requirements.push_back(external(item.name, provenance));
    if (provenance.device)
      requirements.push_back(device(*provenance.device));
    for (const Manifest::Function &item : manifest.functions)
      (item.name == manifest.prepare ? prepare : functions).push_back(function(item));
    return record(
        {number(TIR_ABI_MAGIC), number(TIR_ABI_VERSION), text(TIR_VERSION), text(provenance.spec),
         text(processor.triple), text(join(processor.features, ",")), number(functions.size()),
         array(functions, std::identity()), number(weights ? manifest.getWeightsBytes() : 0),
         weights ? weights : null(), number(requirements.size()),
         array(requirements, std::identity()), array(prepare, std::identity())});
  }

private:
  Constant *external(const std::string &name, const Provenance &provenance) {
    if (!is_contained(provenance.offloadedFunctions, name))
      return record({text(TIR_REQUIRES_FUNCTION), text(name), number(0), null()});
    return record({text(TIR_REQUIRES_FUNCTION), text(name), number(sizeof(TirDescriptor)),
                   module.getOrInsertGlobal(provenance.offloadedDescriptor, builder.getInt8Ty())});
  }

  Constant *device(const DeviceCode &device) {
    auto kernel = [&](const DeviceCode::Kernel &item) {
      return record({text(item.name), number(item.threads), text(item.arguments)});
    };
    auto failure = [&](const std::string &item) { return text(item); };
    auto shared = [&](const DeviceCode::Kernel &item) { return number(item.sharedBytes); };
    auto offset = [&](int64_t item) { return number(item); };
    Constant *code = record({text(device.code), number(device.architecture), number(device.flags),
                             number(device.kernels.size()), array(device.kernels, kernel),
                             number(device.failures.size()), array(device.failures, failure),
                             array(device.kernels, shared), number(device.constants.size()),
                             array(device.constants, offset)});
    return record({text(TIR_REQUIRES_DEVICE), text(device.driver), number(sizeof(TirDeviceCode)),
                   array(ArrayRef(code), std::identity())});
  }

  Constant *function(const Manifest::Function &function) {
    ArrayRef<Expr> symbols = function.symbols;
    auto symbol = [&](Expr item) { return text(item.getName()); };
    auto parameter = [&](const Manifest::Param &item) { return param(item, function); };
    SmallVector<Constant *> kernelCalls;
    for (const Manifest::KernelCall &item : function.kernelCalls)
      kernelCalls.push_back(record({text(item.name), text(item.source)}));
    Expr zero = function.workspaceBytes.withValue(0);
    for (const Manifest::KernelCall &item : function.kernelCalls)
      kernelCalls.push_back(record({size(item.work.empty() ? zero : item.work.front(), symbols),
                                    size(item.work.empty() ? zero : item.work.back(), symbols)}));
    auto inputs = filter_to_vector<0>(function.inputs, std::not_fn(isParameter));
    auto parameters = filter_to_vector<0>(function.inputs, isParameter);
    return record({text(function.name), createEntry(module, function), number(symbols.size()),
                   array(symbols, symbol), number(inputs.size()), array(inputs, parameter),
                   number(function.outputs.size()), array(function.outputs, parameter),
                   size(function.workspaceBytes, symbols), size(function.scratchBytes, symbols),
                   number(function.kernelCalls.size()), array(kernelCalls, std::identity()),
                   number(parameters.size()), array(parameters, parameter), /*externals=*/null(),
                   /*parameter_data=*/null()});
  }

  Constant *param(const Manifest::Param &param, const Manifest::Function &function) {
    auto dimension = [&](Expr item) {
      return is_contained(function.finds, item) ? record({text("?"), number(0), null()})
                                                : size(item, function.symbols);
    };
    DLDataType type = getDataType(param.elementType);
    return record({text(param.name), number(getParamKind(param.kind)), number(type.code),
                   number(type.bits), number(param.shape.size()), array(param.shape, dimension)});
  }

  Constant *size(Expr expr, ArrayRef<Expr> symbols) {
    SmallVector<TirSizeStep> steps;
    appendSteps(expr, symbols, steps);
    auto step = [&](TirSizeStep item) { return record({number(item.op), number(item.value)}); };
    return record({text(expr.str()), number(steps.size()), array(steps, step)});
  }

  /// The address of the items, or null if there are none.
  template <typename Range, typename Write>
  Constant *array(const Range &items, Write write) {
    if (items.empty())
      return null();
    Constant *value = record(map_to_vector(items, write));
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, value);
  }

  /// Every field is eight bytes wide, so there is no padding.
  Constant *record(ArrayRef<Constant *> fields) { return ConstantStruct::getAnon(fields); }
  Constant *number(int64_t value) { return builder.getInt64(value); }
  Constant *text(StringRef value) { return builder.CreateGlobalString(value, "", 0, &module); }
  Constant *null() { return ConstantPointerNull::get(builder.getPtrTy()); }

  Module &module;
  IRBuilder<> builder;
};

} // namespace

void addDescriptor(Module &module, const Manifest &manifest, const Processor &processor,
                   const Provenance &provenance) {
  Constant *value = DescriptorWriter(module).descriptor(manifest, processor, provenance);
  const Exports &exports = provenance.exports;
  if (exports.form == Exports::Form::Archive) {
    auto *pointer = PointerType::getUnqual(module.getContext());
    Constant *linker = ConstantPointerNull::get(pointer);
    if (provenance.device || !manifest.externals.empty())
      linker = module.getOrInsertGlobal(TIR_LINKER_SYMBOL, pointer);
    value =
        ConstantStruct::getAnon({new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                                    GlobalValue::PrivateLinkage, value),
                                 linker});
  }
  auto *exported = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                      GlobalValue::ExternalLinkage, value, exports.descriptor);
  if (exports.form == Exports::Form::Library)
    exported->setSection(TIR_DESCRIPTOR_SECTION);
  if (exports.form == Exports::Form::Inner)
    exported->setVisibility(GlobalValue::HiddenVisibility);
}

} // namespace tir::cpu
