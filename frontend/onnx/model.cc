// Parses an ONNX file, and checks that it is one of a version that the importer knows.

#include "frontend/onnx/model.h"

#include <algorithm>
#include <climits>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include "frontend/onnx/wire.h"
#include "support/file_formats.h"
#include "third_party/onnx/onnx.pb.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace tir::onnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::TensorProto;

template <typename T>
ArrayRef<T> view(const google::protobuf::RepeatedField<T> &field) {
  return field.empty() ? ArrayRef<T>() : ArrayRef<T>(field.data(), field.size());
}

template <typename T>
void setItems(StoredTensor &tensor, const google::protobuf::RepeatedField<T> &field) {
  tensor.bytes = {reinterpret_cast<const char *>(view(field).data()), field.size() * sizeof(T)};
  tensor.itemBytes = sizeof(T);
}

StoredTensor view(const TensorProto &proto) {
  StoredTensor tensor{proto.name(), DataType{proto.data_type()}, view(proto.dims())};
  if (proto.data_location() == TensorProto::EXTERNAL) {
    tensor.external.emplace();
    for (const auto &entry : proto.external_data())
      tensor.external->emplace_back(entry.key(), entry.value());
  } else if (!proto.raw_data().empty()) {
    tensor.bytes = {proto.raw_data().data(), proto.raw_data().size()};
  } else if (tensor.type == DataType::Float) {
    setItems(tensor, proto.float_data());
  } else if (tensor.type == DataType::Double) {
    setItems(tensor, proto.double_data());
  } else if (tensor.type == DataType::Int64) {
    setItems(tensor, proto.int64_data());
  } else if (tensor.type == DataType::Uint32 || tensor.type == DataType::Uint64) {
    setItems(tensor, proto.uint64_data());
  } else {
    setItems(tensor, proto.int32_data());
  }
  return tensor;
}

Graph view(const ::onnx::GraphProto &proto);

decltype(Attribute::value) viewValue(const AttributeProto &proto) {
  switch (proto.type()) {
  case AttributeProto::INT:
    return proto.i();
  case AttributeProto::FLOAT:
    return proto.f();
  case AttributeProto::STRING:
    return StringRef(proto.s());
  case AttributeProto::INTS:
    return view(proto.ints());
  case AttributeProto::FLOATS:
    return view(proto.floats());
  case AttributeProto::TENSOR:
    return view(proto.t());
  case AttributeProto::STRINGS:
    return std::vector<StringRef>(proto.strings().begin(), proto.strings().end());
  case AttributeProto::GRAPH:
    return std::make_shared<const Graph>(view(proto.g()));
  default:
    return std::monostate();
  }
}

Attribute view(const AttributeProto &proto) {
  StringRef kind = AttributeProto::AttributeType_Name(proto.type());
  return {proto.name(), kind.lower(), viewValue(proto), proto.ref_attr_name()};
}

StringRef viewDomain(StringRef domain) { return domain == "ai.onnx" ? "" : domain; }

Node view(const ::onnx::NodeProto &proto, size_t position) {
  Node node;
  node.name =
      proto.name().empty() ? proto.op_type() + "_" + std::to_string(position) : proto.name();
  node.domain = viewDomain(proto.domain());
  node.opType = proto.op_type();
  node.overload = proto.overload();
  node.inputs.assign(proto.input().begin(), proto.input().end());
  node.outputs.assign(proto.output().begin(), proto.output().end());
  for (const AttributeProto &attribute : proto.attribute())
    node.attributes.push_back(view(attribute));
  return node;
}

/// Converters write such names for any size, so two of them need not be equal.
bool isPlaceholder(llvm::StringRef name) {
  return name == "-1" || name == "None" ||
         llvm::all_of(name, [](char c) { return llvm::isPunct(c) || llvm::isSpace(c); });
}

ValueInfo view(const ::onnx::ValueInfoProto &proto) {
  const ::onnx::TypeProto &type = proto.type();
  bool isTensor = type.has_tensor_type() || type.value_case() == ::onnx::TypeProto::VALUE_NOT_SET;
  ValueInfo info{proto.name(), isTensor, DataType{type.tensor_type().elem_type()}};
  if (!type.tensor_type().has_shape())
    return info;
  info.shape.emplace();
  for (const auto &dim : type.tensor_type().shape().dim()) {
    Dimension &dimension = info.shape->emplace_back();
    if (dim.has_dim_value() && dim.dim_value() != -1)
      dimension.size = dim.dim_value();
    else if (!isPlaceholder(dim.dim_param()))
      dimension.name = dim.dim_param();
  }
  return info;
}

Graph view(const ::onnx::GraphProto &proto) {
  Graph graph;
  for (const auto &input : proto.input())
    graph.inputs.push_back(view(input));
  for (const auto &output : proto.output())
    graph.outputs.push_back(view(output));
  for (const auto &initializer : proto.initializer())
    graph.initializers.push_back(view(initializer));
  for (const auto &sparse : proto.sparse_initializer())
    graph.initializers.push_back({.name = sparse.values().name(), .isSparse = true});
  for (const auto &node : proto.node())
    graph.nodes.push_back(view(node, graph.nodes.size()));
  return graph;
}

Opsets view(const google::protobuf::RepeatedPtrField<::onnx::OperatorSetIdProto> &imports) {
  Opsets opsets;
  for (const auto &import : imports) {
    int64_t &version = opsets[viewDomain(import.domain())];
    version = std::max(version, import.version());
  }
  return opsets;
}

Function view(const ::onnx::FunctionProto &proto) {
  Function function{viewDomain(proto.domain()), proto.name(), proto.overload(),
                    view(proto.opset_import())};
  for (const std::string &input : proto.input())
    function.body.inputs.push_back({input});
  for (const std::string &output : proto.output())
    function.body.outputs.push_back({output});
  for (const auto &node : proto.node())
    function.body.nodes.push_back(view(node, function.body.nodes.size()));
  function.attributes.assign(proto.attribute().begin(), proto.attribute().end());
  for (const AttributeProto &attribute : proto.attribute_proto())
    function.defaults.push_back(view(attribute));
  return function;
}

llvm::Error parse(llvm::MemoryBufferRef file, ::onnx::ModelProto &proto,
                  std::vector<StringRef> &rawData) {
  StringRef bytes = file.getBuffer();
  if (std::optional<std::string> format = describeOtherFormat(file))
    return makeError("the file {0}", *format);
  if (bytes.empty())
    return makeError("the file is empty; export or copy the model again");
  if (bytes.size() > INT_MAX)
    return makeError("the file is larger than 2 GiB, which is ONNX's limit; save the model with "
                     "external data");
  bool isParsed = parseInPlace(bytes, proto, rawData);
  if (!proto.has_graph() && file.getBufferIdentifier().ends_with_insensitive(".pb"))
    return makeError("the file is truncated or not an ONNX model: a .pb file may also hold a "
                     "tensor, or a TensorFlow graph, which must be converted to ONNX");
  if (!isParsed)
    return makeError("the file is truncated, damaged or not an ONNX model; export or copy the "
                     "model again");
  if (!proto.has_graph())
    return makeError("the file holds no graph, so it is truncated or not an ONNX model");
  return llvm::Error::success();
}

llvm::Error checkOpsets(const Opsets &opsets) {
  if (opsets.empty())
    return makeError("the model names no opset for ONNX's operators, so it is truncated or "
                     "'opset_import' was left out");
  if (int64_t opset = opsets.lookup(""); opset > Model::kNewestOpset)
    return makeError("the model has opset {0}, but only opsets {1} to {2} are supported; export "
                     "it for one of those, or use onnx.version_converter",
                     opset, Model::kOldestOpset, Model::kNewestOpset);
  return llvm::Error::success();
}

} // namespace

std::string getName(DataType type) {
  auto code = static_cast<int64_t>(type);
  if (code < 0 || code > TensorProto::DataType_MAX)
    return "number " + std::to_string(code);
  return StringRef(TensorProto::DataType_Name(static_cast<TensorProto::DataType>(code))).lower();
}

std::string escape(StringRef name) {
  const llvm::UTF8 *begin = name.bytes_begin();
  bool isText = llvm::isLegalUTF8String(&begin, name.bytes_end());
  std::string text;
  for (char c : name) {
    if (llvm::isPrint(c) || (isText && !llvm::isASCII(c)))
      text += c;
    else
      text += "\\" + llvm::toHex(StringRef(&c, 1));
  }
  return text;
}

std::string quote(StringRef name) { return "'" + escape(name) + "'"; }

std::string getQualifiedName(const Node &node) {
  return (node.domain + (node.domain.empty() ? "" : ".") + node.opType).str();
}

std::string describe(const Node &node) {
  return "node " + quote(node.name) + " (" + escape(node.opType) + ")";
}

llvm::Expected<Model> readModel(const std::shared_ptr<const llvm::MemoryBuffer> &file) {
  // Its deleter holds the file, which has the weights.
  std::shared_ptr<::onnx::ModelProto> proto(new ::onnx::ModelProto,
                                            [file](::onnx::ModelProto *done) { delete done; });
  std::vector<StringRef> rawData;
  if (llvm::Error error = parse(*file, *proto, rawData))
    return error;
  Model model{view(proto->opset_import()), view(proto->graph())};
  for (auto [tensor, bytes] : llvm::zip(model.graph.initializers, rawData)) {
    if (bytes.empty())
      continue;
    tensor.bytes = {bytes.data(), bytes.size()};
    tensor.itemBytes.reset();
  }
  if (llvm::Error error = checkOpsets(model.opsets))
    return error;
  for (const auto &function : proto->functions())
    model.functions.push_back(view(function));
  model.storage = std::move(proto);
  return model;
}

Function readFunction(StringRef bytes, std::shared_ptr<const void> &storage) {
  auto proto = std::make_shared<::onnx::FunctionProto>();
  proto->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  storage = proto;
  return view(*proto);
}

void forEachSubgraph(const Node &node, llvm::function_ref<void(const Graph &)> visit) {
  for (const Attribute &attribute : node.attributes)
    if (const auto *graph = std::get_if<std::shared_ptr<const Graph>>(&attribute.value))
      visit(**graph);
}

} // namespace tir::onnx
