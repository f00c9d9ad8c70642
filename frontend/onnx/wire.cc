// Steps through the fields that lead to the weights, and leaves all others to protobuf. Parsing the
// parts of a message one after the other is the same as parsing the whole.

#include "frontend/onnx/wire.h"

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "llvm/ADT/STLFunctionalExtras.h"

using google::protobuf::MessageLite;
using google::protobuf::io::CodedInputStream;
using llvm::StringRef;

namespace tir::onnx {

static bool merge(StringRef bytes, MessageLite &message) {
  CodedInputStream stream(bytes.bytes_begin(), static_cast<int>(bytes.size()));
  return message.MergeFromCodedStream(&stream) && stream.ConsumedEntireMessage();
}

/// The contents of each field with this number go to `take` instead.
static bool mergeExcept(StringRef bytes, MessageLite &message, int number,
                        llvm::function_ref<bool(StringRef)> take) {
  using Format = google::protobuf::internal::WireFormatLite;
  CodedInputStream stream(bytes.bytes_begin(), static_cast<int>(bytes.size()));
  int merged = 0;
  for (int start = 0; uint32_t tag = stream.ReadTag(); start = stream.CurrentPosition()) {
    if (tag != Format::MakeTag(number, Format::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Format::SkipField(&stream, tag))
        break;
      continue;
    }
    int size = 0;
    if (!stream.ReadVarintSizeAsInt(&size) || !stream.Skip(size))
      break;
    int end = stream.CurrentPosition();
    if (!merge(bytes.slice(merged, start), message) || !take(bytes.slice(end - size, end)))
      return false;
    merged = end;
  }
  // If a field was damaged, protobuf finds it here.
  return merge(bytes.drop_front(merged), message);
}

bool parseInPlace(StringRef bytes, ::onnx::ModelProto &model, std::vector<StringRef> &rawData) {
  auto takeRawData = [&](StringRef contents) {
    rawData.back() = contents;
    return true;
  };
  auto takeTensor = [&](StringRef contents) {
    rawData.emplace_back();
    return mergeExcept(contents, *model.mutable_graph()->add_initializer(),
                       ::onnx::TensorProto::kRawDataFieldNumber, takeRawData);
  };
  auto takeGraph = [&](StringRef contents) {
    return mergeExcept(contents, *model.mutable_graph(),
                       ::onnx::GraphProto::kInitializerFieldNumber, takeTensor);
  };
  return mergeExcept(bytes, model, ::onnx::ModelProto::kGraphFieldNumber, takeGraph);
}

} // namespace tir::onnx
