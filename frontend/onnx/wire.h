// Parses a serialised model without copying its weights.

#ifndef TIR_FRONTEND_ONNX_WIRE_H_
#define TIR_FRONTEND_ONNX_WIRE_H_

#include <vector>

#include "llvm/ADT/StringRef.h"

#include "third_party/onnx/onnx.pb.h"

namespace tir::onnx {

/// As ParseFromArray, but the `raw_data` of each initializer of the main graph stays in `bytes`,
/// and `rawData` points to it.
bool parseInPlace(llvm::StringRef bytes, ::onnx::ModelProto &model,
                  std::vector<llvm::StringRef> &rawData);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_WIRE_H_
