// Converts between the bits of an element and its number.

#include "driver/elements.h"

#include <bit>
#include <cstring>

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/MathExtras.h"

using llvm::APFloat;

namespace tir {

static_assert(std::endian::native == std::endian::little, "an element is the low bytes of a word");

static const llvm::fltSemantics &getSemantics(DLDataType type) {
  if (type.bits == 16)
    return type.code == kDLBfloat ? APFloat::BFloat() : APFloat::IEEEhalf();
  return type.bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

int getPrecision(DLDataType type) {
  return static_cast<int>(APFloat::semanticsPrecision(getSemantics(type)));
}

Number getElement(const runtime::Tensor &tensor, int64_t offset) {
  DLDataType type = tensor.type();
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.data() + offset * (type.bits / 8), type.bits / 8);
  if (type.code == kDLInt)
    return llvm::SignExtend64(bits, type.bits);
  if (!isFloat(type))
    return bits;
  if (type.bits == 32) // The usual case, which is much faster so.
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return APFloat(getSemantics(type), llvm::APInt(type.bits, bits)).convertToDouble();
}

void setElement(runtime::Tensor &tensor, int64_t offset, Number value) {
  DLDataType type = tensor.type();
  uint64_t bits = 0;
  if (isFloat(type)) {
    APFloat real(static_cast<double>(value));
    bool losesInfo = false;
    real.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &losesInfo);
    bits = real.bitcastToAPInt().getZExtValue();
  } else {
    bits = static_cast<int64_t>(value);
  }
  std::memcpy(tensor.data() + offset * (type.bits / 8), &bits, type.bits / 8);
}

} // namespace tir
