// Works on the elements of tensors whose type is known only at run time.

#ifndef TIR_TOOLS_RUN_ELEMENTS_H_
#define TIR_TOOLS_RUN_ELEMENTS_H_

#include <string>
#include <string_view>

#include "dlpack/dlpack.h"

#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::run {

/// Whether `text` is a number, `true` or `false`.
bool isLiteral(std::string_view text);

/// A tensor of rank 0. An error if the type has no such value; floats round to the nearest.
runtime::Result<runtime::Tensor> parseLiteral(std::string_view text, DLDataType type);

/// Floats are uniform in [-1, 1]. Integers and bools are 1, which serves as a mask, a divisor and
/// an index.
void fillForTiming(runtime::Tensor &tensor, unsigned seed);

/// The largest difference between two tensors of one type and shape, in units of what rounding
/// explains: 1e-4 of the largest expected value for f32. Infinite if integers or NaNs differ.
double measureError(const runtime::Tensor &actual, const runtime::Tensor &expected);

/// NumPy has no bfloat16, so files hold it as float32. Widening is exact; narrowing rounds.
runtime::Result<runtime::Tensor> widenBfloat16(const runtime::Tensor &tensor);
runtime::Result<runtime::Tensor> narrowToBfloat16(const runtime::Tensor &tensor);

/// The values of a small tensor. Of a larger one, its ends, extremes and mean.
std::string summarise(const runtime::Tensor &tensor);

/// Allows white space around it, and a plus sign.
bool parseInteger(std::string_view text, int64_t &value);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_ELEMENTS_H_
