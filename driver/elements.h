// Reads and writes the elements of tensors of any type, as numbers.

#ifndef TIR_DRIVER_ELEMENTS_H_
#define TIR_DRIVER_ELEMENTS_H_

#include <cstdint>

#include "runtime/tensor.h"

namespace tir {

/// Holds each value of each element type, 64-bit integers too.
using Number = long double;

inline bool isFloat(DLDataType type) { return type.code == kDLFloat || type.code == kDLBfloat; }

/// The bits of a float type's significand.
int getPrecision(DLDataType type);

Number getElement(const runtime::Tensor &tensor, int64_t offset);

/// Floats round to the nearest. An integer must be in the range of `int64_t`.
void setElement(runtime::Tensor &tensor, int64_t offset, Number value);

} // namespace tir

#endif // TIR_DRIVER_ELEMENTS_H_
