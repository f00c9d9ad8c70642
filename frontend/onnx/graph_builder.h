// Creates relax operators for the importer, and remembers the first thing that went wrong.

#ifndef TIR_FRONTEND_ONNX_GRAPH_BUILDER_H_
#define TIR_FRONTEND_ONNX_GRAPH_BUILDER_H_

#include <optional>
#include <string>
#include <utility>

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"

#include "frontend/onnx/known_values.h"
#include "frontend/onnx/model.h"
#include "frontend/onnx/tensor_reader.h"
#include "ir/relax/ops.h"

namespace tir::onnx {

/// After a failure, every method that makes a value returns null and accepts null. So calls can be
/// chained without checks, as long as nothing asks for the type of a result in between.
class GraphBuilder {
public:
  /// While it lives, the errors that ops report become its failure.
  GraphBuilder(mlir::MLIRContext *context, llvm::StringRef modelPath);

  /// Sets the location of new ops, and what the message of a failure starts with.
  void setSubject(mlir::Location location, std::string description);

  template <typename... Args>
  mlir::Value fail(const char *format, Args &&...args) {
    record(llvm::formatv(format, std::forward<Args>(args)...).str());
    return {};
  }
  bool hasFailed() const { return failure.has_value(); }
  llvm::Error getError() const {
    return failure ? llvm::createStringError(*failure) : llvm::Error::success();
  }

  template <typename Op, typename... Args>
  mlir::Value create(Args &&...args) {
    if (hasFailed())
      return {};
    return track(relax::tryCreate<Op>(builder, location, std::forward<Args>(args)...)
                     .value_or(mlir::Value()));
  }
  /// These three create nothing where nothing would change.
  mlir::Value reshape(mlir::Value tensor, llvm::ArrayRef<Expr> shape);
  mlir::Value broadcast(mlir::Value tensor, llvm::ArrayRef<Expr> shape);
  mlir::Value cast(mlir::Value tensor, mlir::Type elementType);

  /// `what` names the tensor in messages. A boolean one is held as i8; see isBoolean.
  mlir::Value constant(const StoredTensor &tensor, llvm::StringRef what);
  template <typename T>
  mlir::Value constant(llvm::ArrayRef<int64_t> shape, mlir::Type type, llvm::ArrayRef<T> elements) {
    return constantOfBytes(
        shape, type,
        {reinterpret_cast<const char *>(elements.data()), elements.size() * sizeof(T)});
  }
  /// A tensor of rank 0.
  mlir::Value scalar(double value, mlir::Type type);
  /// A vector of i64 with these elements.
  mlir::Value sizeVector(llvm::ArrayRef<Expr> sizes);

  /// Null after a failure that names `what`.
  mlir::Type getElementType(DataType type, llvm::StringRef what);
  relax::TensorType getTensorType(llvm::ArrayRef<Expr> shape, mlir::Type elementType);
  bool isBoolean(mlir::Value tensor) const { return booleans.contains(tensor); }
  Expr size(int64_t value) { return Expr::constant(builder.getContext(), value); }
  Exprs sizes(llvm::ArrayRef<int64_t> values);

  mlir::OpBuilder builder;
  KnownValues known;

private:
  void record(const std::string &message);
  mlir::Value track(mlir::Value tensor);
  mlir::Value constantOfBytes(llvm::ArrayRef<int64_t> shape, mlir::Type type,
                              llvm::ArrayRef<char> bytes);
  mlir::Value integer(int64_t value);
  mlir::Value countUpTo(Expr end);

  mlir::Location location;
  std::string subject;
  std::optional<std::string> failure;
  TensorReader reader;
  llvm::DenseSet<mlir::Value> booleans;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_GRAPH_BUILDER_H_
