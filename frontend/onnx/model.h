// An ONNX file as plain structures, which keep the generated Protocol Buffers header out of sight.

#ifndef TIR_FRONTEND_ONNX_MODEL_H_
#define TIR_FRONTEND_ONNX_MODEL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tir::onnx {

/// The values of TensorProto.DataType that the importer reads. A file may hold any other.
enum class DataType : int64_t {
  Undefined = 0,
  Float = 1,
  Uint8 = 2,
  Int8 = 3,
  Uint16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  Bool = 9,
  Float16 = 10,
  Double = 11,
  Uint32 = 12,
  Uint64 = 13,
  Bfloat16 = 16,
};

/// ONNX's name in lower case, such as `float16`.
std::string getName(DataType type);

/// A tensor as the file has it, unchecked. See TensorReader.
struct StoredTensor {
  llvm::StringRef name;
  DataType type = DataType::Undefined;
  llvm::ArrayRef<int64_t> dims;
  /// `raw_data`, or else the typed field, whose items may be wider than the elements.
  llvm::ArrayRef<char> bytes;
  /// Set for a typed field.
  std::optional<size_t> itemBytes;
  /// The keys and values of `external_data`, if the bytes are in another file.
  std::optional<std::vector<std::pair<llvm::StringRef, llvm::StringRef>>> external;
  /// Then only the name is set.
  bool isSparse = false;
};

struct Graph;

struct Attribute {
  llvm::StringRef name;
  /// ONNX's name for the kind of value, such as `ints`.
  std::string kind;
  /// Empty for the kinds that no supported operator has.
  std::variant<std::monostate, int64_t, float, llvm::StringRef, llvm::ArrayRef<int64_t>,
               llvm::ArrayRef<float>, StoredTensor, std::vector<llvm::StringRef>,
               std::shared_ptr<const Graph>>
      value;
  /// In the body of a function: the attribute of the call that this one stands for, if any.
  llvm::StringRef reference;
};

struct Node {
  /// The node's own name, or its operator and position, such as `Conv_3`.
  std::string name;
  /// Empty for ONNX's own operators.
  llvm::StringRef domain;
  llvm::StringRef opType;
  /// Tells apart the model's functions of one name.
  llvm::StringRef overload;
  /// An omitted one has an empty name.
  llvm::SmallVector<llvm::StringRef, 3> inputs;
  llvm::SmallVector<llvm::StringRef, 1> outputs;
  std::vector<Attribute> attributes;
};

struct Dimension {
  std::optional<int64_t> size;
  llvm::StringRef name;
};

/// What a graph declares of an input or output.
struct ValueInfo {
  llvm::StringRef name;
  /// False for sequences, maps, optionals and sparse tensors.
  bool isTensor = true;
  DataType type = DataType::Undefined;
  std::optional<std::vector<Dimension>> shape;
};

struct Graph {
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
  std::vector<StoredTensor> initializers;
  std::vector<Node> nodes;
};

/// The version of each domain that a model or function imports.
using Opsets = llvm::StringMap<int64_t>;

/// An operator that is defined by other operators.
struct Function {
  llvm::StringRef domain;
  llvm::StringRef name;
  llvm::StringRef overload;
  Opsets opsets;
  /// Its inputs and outputs have only names.
  Graph body;
  /// The attributes that have no default, and those that have one.
  std::vector<llvm::StringRef> attributes;
  std::vector<Attribute> defaults;
};

struct Model {
  /// An older model works if each of its operators was still the same in this opset.
  static constexpr int64_t kOldestOpset = 6;
  static constexpr int64_t kNewestOpset = 27;

  Opsets opsets;
  Graph graph;
  std::vector<Function> functions;
  /// Owns what the references above point to.
  std::shared_ptr<const void> storage;
};

llvm::Expected<Model> readModel(const std::shared_ptr<const llvm::MemoryBuffer> &file);
/// Of a serialised FunctionProto that is known to be sound. `storage` then owns its strings.
Function readFunction(llvm::StringRef bytes, std::shared_ptr<const void> &storage);

/// Visits the branches and bodies that the node's own attributes hold.
void forEachSubgraph(const Node &node, llvm::function_ref<void(const Graph &)> visit);

template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// A name from the file, for a message: bytes that are not text are written as `\0A`.
std::string escape(llvm::StringRef name);
/// Escaped, and in quotes.
std::string quote(llvm::StringRef name);
/// The operator, after its domain and a dot if it has one.
std::string getQualifiedName(const Node &node);
/// Such as `node 'conv1' (Conv)`.
std::string describe(const Node &node);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_MODEL_H_
