// Creates relax operators for the importer, and remembers the first thing that went wrong.

#ifndef TIR_FRONTEND_ONNX_GRAPH_BUILDER_H_
#define TIR_FRONTEND_ONNX_GRAPH_BUILDER_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"

#include "frontend/onnx/known_values.h"
#include "frontend/onnx/model.h"
#include "frontend/onnx/tensor_reader.h"
#include "ir/relax/ops.h"
#include "ir/tir/scope.h"

namespace tir::onnx {

using Values = llvm::SmallVector<mlir::Value>;

/// After a failure, every method that makes a value returns null and accepts null. So calls can be
/// chained without checks, as long as nothing asks for the type of a result in between.
class GraphBuilder {
public:
  /// While it lives, the errors that ops report become its failure. `storage` is the model's.
  GraphBuilder(mlir::MLIRContext *context, llvm::StringRef modelPath,
               std::shared_ptr<const void> storage);

  /// The location of new ops, and what the message of a failure starts with.
  struct Subject {
    mlir::Location location;
    std::string description;
  };

  template <typename... Args>
  mlir::Value fail(const char *format, Args &&...args) {
    record(llvm::formatv(format, std::forward<Args>(args)...).str());
    return {};
  }
  bool hasFailed() const { return failure.has_value(); }
  llvm::Error getError() const {
    return failure ? llvm::createStringError(*failure) : llvm::Error::success();
  }

  /// Where the result is a small tensor of known integers, it gives a constant instead.
  template <typename Op, typename... Args>
  mlir::Value create(Args &&...args) {
    if (hasFailed())
      return {};
    return track(relax::tryCreate<Op>(builder, subject.location, std::forward<Args>(args)...)
                     .value_or(mlir::Value()));
  }
  /// These create nothing where nothing would change.
  mlir::Value reshape(mlir::Value tensor, llvm::ArrayRef<Expr> shape);
  mlir::Value broadcast(mlir::Value tensor, llvm::ArrayRef<Expr> shape);
  mlir::Value cast(mlir::Value tensor, mlir::Type elementType);
  mlir::Value transpose(mlir::Value tensor, llvm::ArrayRef<int64_t> axes);
  mlir::Value concat(llvm::ArrayRef<mlir::Value> tensors, int64_t axis);
  /// Here and below, axes are counted from the first.
  mlir::Value slice(mlir::Value tensor, int64_t axis, Expr begin, Expr count, int64_t step = 1);
  /// The slice at one index, without the axis.
  mlir::Value pick(mlir::Value tensor, int64_t axis, Expr index);
  mlir::Value unsqueeze(mlir::Value tensor, int64_t axis);
  mlir::Value moveAxis(mlir::Value tensor, int64_t from, int64_t to);
  mlir::Value flip(mlir::Value tensor, int64_t axis);

  /// `what` names the tensor in messages.
  mlir::Value constant(const StoredTensor &tensor, llvm::StringRef what);
  template <typename T>
  mlir::Value constant(llvm::ArrayRef<int64_t> shape, mlir::Type type, llvm::ArrayRef<T> elements) {
    return constantOfBytes(
        shape, type,
        {reinterpret_cast<const char *>(elements.data()), elements.size() * sizeof(T)});
  }
  /// A tensor of rank 0, of any element type.
  mlir::Value scalar(double value, mlir::Type type);
  /// A tensor of i64: of rank 0, and a vector.
  mlir::Value sizeScalar(Expr value);
  mlir::Value sizeVector(llvm::ArrayRef<Expr> sizes);
  /// 0, 1, 2... as i64, along one axis of a tensor whose other sizes are 1.
  mlir::Value iota(Expr count, int64_t axis = 0, int64_t rank = 1);

  /// The elements of a tensor of integers with a static shape, as sizes. Each that is not known at
  /// compile time is bound to a new symbol, and fails the call if it is negative. Never null.
  Exprs bindSizes(mlir::Value tensor, llvm::StringRef hint);
  /// Binds a new symbol to each `?` in the type of a tensor.
  mlir::Value makeExact(mlir::Value value);
  /// Fails now if a tensor of one bool is known to be false, and otherwise checks it at run time.
  void require(mlir::Value condition, const llvm::Twine &otherwise);

  /// Given the iteration's number and the carried values, returns the next ones and then the
  /// tensors to stack. It is called again if the sizes of what is carried turn out to change.
  using LoopBody = llvm::function_ref<Values(Expr, llvm::ArrayRef<mlir::Value>)>;
  /// Returns the last carried values and then the stacks, or after a failure nothing.
  Values loop(Expr count, llvm::ArrayRef<mlir::Value> starts, LoopBody body);
  /// Likewise with the operands of relax.loop. With a condition, the body first returns the next.
  Values loop(mlir::Value count, mlir::Value condition, llvm::ArrayRef<mlir::Value> starts,
              LoopBody body);
  /// `side` makes the tensors of the side that it is asked for.
  Values branch(mlir::Value condition, llvm::function_ref<Values(bool)> side);

  /// Null after a failure that names `what`.
  mlir::Type getElementType(DataType type, llvm::StringRef what);
  relax::TensorType getTensorType(llvm::ArrayRef<Expr> shape, mlir::Type elementType);
  Expr size(int64_t value) { return Expr::constant(builder.getContext(), value); }
  Exprs sizes(llvm::ArrayRef<int64_t> values);
  Expr makeSymbol(const llvm::Twine &hint);

  mlir::OpBuilder builder;
  KnownValues known;
  Subject subject;
  /// The names of all symbols so far.
  NameScope symbols;

private:
  void record(const std::string &message);
  mlir::Value track(mlir::Value tensor);
  mlir::Value constantOfBytes(llvm::ArrayRef<int64_t> shape, mlir::Type type,
                              llvm::ArrayRef<char> bytes);

  std::optional<std::string> failure;
  /// Large constants point into what it holds, and keep it alive.
  std::shared_ptr<TensorReader> reader;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_GRAPH_BUILDER_H_
