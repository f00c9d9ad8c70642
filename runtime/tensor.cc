// Element types, and a dense tensor that owns its memory.

#include "runtime/tensor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/text.h"

namespace tir::runtime {
namespace {

struct TypeFamily {
  uint8_t code;
  const char *prefix;
  const char *longPrefix;
  unsigned widths; ///< The supported numbers of bits, which are powers of two, or-ed together.
};

constexpr TypeFamily kFamilies[] = {
    {kDLInt, "i", "int", 8 | 16 | 32 | 64}, {kDLUInt, "u", "uint", 8 | 16 | 32 | 64},
    {kDLFloat, "f", "float", 16 | 32 | 64}, {kDLBfloat, "bf", "bfloat", 16},
    {kDLComplex, "complex", "complex", 0},  {kBoolCode, "bool", "bool", 8},
};

const TypeFamily *familyOf(DLDataType type) {
  for (const TypeFamily &family : kFamilies)
    if (family.code == type.code)
      return &family;
  return nullptr;
}

std::string spell(DLDataType type, const char *TypeFamily::*prefix) {
  const TypeFamily *family = familyOf(type);
  std::string name = family ? family->*prefix : concat("code", +type.code, "_");
  if (type.code != kBoolCode || type.bits != 8)
    name += std::to_string(type.bits);
  return type.lanes == 1 ? name : concat(name, "x", type.lanes);
}

} // namespace

bool isSupported(DLDataType type) {
  const TypeFamily *family = familyOf(type);
  return family && type.lanes == 1 && std::has_single_bit(type.bits) && family->widths & type.bits;
}

std::string typeName(DLDataType type) { return spell(type, &TypeFamily::prefix); }

std::string longTypeName(DLDataType type) { return spell(type, &TypeFamily::longPrefix); }

std::string safetensorsName(DLDataType type) {
  std::string name = typeName(type);
  for (char &letter : name)
    letter = letter >= 'a' ? char(letter - 'a' + 'A') : letter;
  return name;
}

std::string typeText(DLDataType type, std::span<const int64_t> shape) {
  return shape.empty() ? typeName(type) : concat(typeName(type), "[", join(shape), "]");
}

std::string typeText(const DLTensor &tensor) { return typeText(tensor.dtype, shapeOf(tensor)); }

std::optional<int64_t> byteSize(DLDataType type, std::span<const int64_t> shape) {
  int64_t bytes = type.bits / 8;
  bool empty = false;
  for (int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes))
      return std::nullopt;
    empty |= size == 0;
  }
  return empty ? 0 : bytes;
}

DLTensor denseView(const void *data, DLDataType type, std::span<const int64_t> shape) {
  return {.data = const_cast<void *>(data),
          .device = {kDLCPU, 0},
          .ndim = int(shape.size()),
          .dtype = type,
          .shape = const_cast<int64_t *>(shape.data())};
}

Result<Tensor> Tensor::allocate(DLDataType type, Shape shape) {
  std::optional<int64_t> bytes = byteSize(type, shape);
  if (!isSupported(type) || !bytes)
    return error("no tensor can be ", typeText(type, shape));
  Tensor tensor;
  tensor.memory = allocateMemory(*bytes);
  if (!tensor.memory)
    return error("out of memory: ", typeText(type, shape), " needs ", *bytes, " bytes");
  tensor.elementType = type;
  tensor.sizes = std::move(shape);
  tensor.numBytes = *bytes;
  return tensor;
}

void Tensor::normaliseBools() {
  if (elementType.code == kBoolCode)
    for (std::byte &value : std::span(data(), bytes()))
      value = std::byte(value != std::byte{0});
}

std::vector<DLTensor> views(std::span<const Tensor> tensors) {
  std::vector<DLTensor> result;
  for (const Tensor &tensor : tensors)
    result.push_back(tensor.view());
  return result;
}

} // namespace tir::runtime
