// Replaces inputs of the public functions with constants from .npy files.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Diagnostics.h"

#include "driver/passes.h"
#include "driver/specialize.h"
#include "ir/annotations/keys.h"
#include "ir/relax/ops.h"
#include "ir/tir/constants.h"
#include "ir/tir/ops.h"
#include "runtime/npy.h"
#include "runtime/tensor.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRBINDINPUTS
#include "driver/passes.h.inc"

namespace {

using runtime::Tensor;

FunctionOpInterface getFunctionOf(BlockArgument input) {
  return cast<FunctionOpInterface>(input.getOwner()->getParentOp());
}

SmallVector<std::pair<StringRef, BlockArgument>> getNamedInputs(ModuleOp module) {
  SmallVector<std::pair<StringRef, BlockArgument>> inputs;
  for (FunctionOpInterface function : getPublicFunctions(module)) {
    auto kernel = dyn_cast<FuncOp>(*function);
    for (BlockArgument input : kernel ? kernel.getInputs() : function.getArguments())
      if (auto name = function.getArgAttrOfType<StringAttr>(input.getArgNumber(), kName.getName()))
        inputs.emplace_back(name, input);
  }
  return inputs;
}

/// An input as its caller holds it. A scalar has rank 0.
BufferType getArrayType(Value input) {
  Type type = relax::getKernelType(input.getType());
  if (auto buffer = dyn_cast<BufferType>(type))
    return BufferType::get(buffer.getPhysicalShape(), buffer.getElementType());
  return BufferType::get({}, type);
}

DLDataType getDataType(Type type) {
  return {uint8_t(type.isFloat() ? kDLFloat : kDLInt), uint8_t(type.getIntOrFloatBitWidth()), 1};
}

/// Finds the symbol of a size such as `n` or `n * 4 + 1`, if it has exactly one that is not known.
void solve(Expr size, int64_t actual, Substitution &values) {
  size = size.substitute(values);
  SmallVector<Term> terms = size.getTerms();
  if (terms.size() != 1 || !terms[0].monomial.isSymbol())
    return;
  int64_t value = (actual - size.getOffset()) / terms[0].coefficient;
  if (value >= 0)
    values[terms[0].monomial] = size.withValue(value);
}

/// The values of symbols under which `tensor` has the input's type.
FailureOr<Substitution> matchType(BufferType type, const Tensor &tensor,
                                  function_ref<InFlightDiagnostic()> mismatch) {
  DLDataType wanted = getDataType(type.getElementType());
  if (tensor.type() != wanted)
    return mismatch() << "; convert it to " << runtime::longTypeName(wanted);
  if (type.getShape().size() != tensor.shape().size())
    return mismatch();

  Substitution values;
  for (size_t round = 0; round < type.getShape().size(); ++round)
    for (auto [size, actual] : llvm::zip(type.getShape(), tensor.shape()))
      solve(size, actual, values);
  for (auto [size, actual] : llvm::zip(substitute(type.getShape(), values), tensor.shape())) {
    if (!size.getConstant())
      return mismatch() << ", which does not tell the symbols of '" << size.str()
                        << "'; fix them with --dim";
    if (!size.is(actual))
      return mismatch();
  }
  return values;
}

/// A kernel's scalar constants stand in the blocks that use them.
LogicalResult replaceScalar(BlockArgument input, ArrayRef<char> bytes, StringRef name) {
  auto value =
      DenseElementsAttr::getFromRawBuffer(RankedTensorType::get({}, input.getType()), bytes)
          .getSplatValue<TypedAttr>();
  for (OpOperand &use : llvm::make_early_inc_range(input.getUses())) {
    if (isa<CallOp, relax::CallTirOp>(use.getOwner()))
      return emitError(use.getOwner()->getLoc())
             << "cannot bind the scalar '" << name << "', which is passed to a kernel; give it to "
             << "tir-run, or write the constant in the kernel";
    OpBuilder builder(use.getOwner());
    use.set(arith::ConstantOp::create(builder, input.getLoc(), value));
  }
  return success();
}

LogicalResult replaceInput(BlockArgument input, const Tensor &tensor, StringRef name) {
  ArrayRef<char> bytes(reinterpret_cast<const char *>(tensor.data()), tensor.bytes());
  if (isElementType(input.getType()))
    return replaceScalar(input, bytes, name);
  Attribute value = makeConstant(tensor.shape(), getArrayType(input).getElementType(), bytes);
  auto builder = OpBuilder::atBlockBegin(input.getOwner());
  if (isa<BufferType>(input.getType()))
    input.replaceAllUsesWith(ConstantOp::create(builder, input.getLoc(), input.getType(), value));
  else
    input.replaceAllUsesWith(
        relax::ConstantOp::create(builder, input.getLoc(), input.getType(), value));
  return success();
}

LogicalResult bindInput(BlockArgument input, const Tensor &tensor, StringRef name, StringRef path) {
  BufferType type = getArrayType(input);
  auto mismatch = [&] {
    return emitError(input.getLoc())
           << "the input '" << name << "' is "
           << runtime::typeName(getDataType(type.getElementType()))
           << (type.getRank() > 0 ? str(type.getShape()) : "") << ", but '" << path << "' holds "
           << runtime::typeText(tensor.view());
  };
  FunctionOpInterface function = getFunctionOf(input);
  FailureOr<Substitution> values = matchType(type, tensor, mismatch);
  if (failed(values) || failed(fixSymbols(function, *values)) ||
      failed(replaceInput(input, tensor, name)))
    return failure();
  return function.eraseArgument(input.getArgNumber());
}

LogicalResult bind(ModuleOp module, StringRef binding, llvm::StringSet<> &bound) {
  auto fail = [&] { return emitError(UnknownLoc::get(module.getContext())); };
  auto [name, path] = binding.split('=');
  if (path.empty())
    return fail() << "cannot bind '" << binding << "': expected NAME=FILE.npy";
  if (!bound.insert(name).second)
    return fail() << "the input '" << name << "' is bound twice; keep one";

  auto inputs = getNamedInputs(module);
  SetVector<StringRef> known(llvm::from_range, llvm::make_first_range(inputs));
  if (!known.contains(name))
    return reportUnknownName(module, "input", name, known.getArrayRef());
  runtime::Result<Tensor> tensor = runtime::readNpyFile(path.str());
  if (!tensor.ok())
    return fail() << "cannot bind '" << name << "' to '" << path
                  << "': " << tensor.status().message();
  for (auto [inputName, input] : inputs)
    if (inputName == name && failed(bindInput(input, *tensor, name, path)))
      return failure();
  return success();
}

struct BindInputs : impl::TirBindInputsBase<BindInputs> {
  using TirBindInputsBase::TirBindInputsBase;

  void runOnOperation() override {
    llvm::StringSet<> bound;
    for (StringRef binding : inputs)
      if (failed(bind(getOperation(), binding, bound)))
        return signalPassFailure();
  }
};

} // namespace
} // namespace tir
