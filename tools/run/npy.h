// Reads and writes NumPy's .npy files.

#ifndef TIR_TOOLS_RUN_NPY_H_
#define TIR_TOOLS_RUN_NPY_H_

#include <istream>
#include <ostream>
#include <string>

#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::run {

/// The result is in row-major order and this machine's byte order, whatever the file's were.
runtime::Result<runtime::Tensor> readNpy(std::istream &stream);

/// Errors do not repeat the path.
runtime::Result<runtime::Tensor> readNpyFile(const std::string &path);

/// A failure to write is left in the stream's state.
runtime::Status writeNpy(const runtime::Tensor &tensor, std::ostream &stream);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_NPY_H_
