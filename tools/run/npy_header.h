// The text that describes the array in a .npy file: a Python dictionary.

#ifndef TIR_TOOLS_RUN_NPY_HEADER_H_
#define TIR_TOOLS_RUN_NPY_HEADER_H_

#include <string>
#include <string_view>

#include "dlpack/dlpack.h"

#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::run {

struct NpyHeader {
  DLDataType type{};
  bool bigEndian = false;
  bool fortranOrder = false;
  runtime::Shape shape;
};

runtime::Result<NpyHeader> parseNpyHeader(std::string_view text);

/// For little-endian data in row-major order.
runtime::Result<std::string> printNpyHeader(DLDataType type, const runtime::Shape &shape);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_NPY_HEADER_H_
