// Reads `raw_data`, the typed fields and external data. All but narrow integers stay where they
// are.

#include "frontend/onnx/tensor_reader.h"

#include <bit>
#include <cstring>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

#include "ir/tir/weight_store.h"
#include "runtime/output/output_set.h"

using llvm::ArrayRef;
using llvm::Expected;
using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static_assert(std::endian::native == std::endian::little, "ONNX stores little-endian numbers");

namespace tir::onnx {
namespace {

Expected<uint64_t> countBytes(ArrayRef<int64_t> dims, int64_t elementBytes) {
  int64_t bytes = elementBytes;
  for (int64_t dim : dims)
    if (dim < 0 || llvm::MulOverflow(bytes, dim, bytes))
      return makeError("has the impossible shape [{0}]",
                       llvm::make_range(dims.begin(), dims.end()));
  return bytes;
}

/// The path behind all symbolic links, or nothing if there is no such file.
std::string resolve(const llvm::Twine &file) {
  llvm::SmallString<256> real;
  return fs::real_path(file, real) ? std::string() : real.str().str();
}

/// Download caches link both a model and its data into one other folder, which counts too.
bool isInFolderOf(StringRef modelPath, StringRef file) {
  std::string realFile = resolve(file);
  auto holdsFile = [&](StringRef folder) {
    return !folder.empty() && StringRef(realFile).starts_with((folder.rtrim('/') + "/").str());
  };
  StringRef folder = path::parent_path(modelPath);
  return holdsFile(resolve(folder.empty() ? "." : folder)) ||
         holdsFile(path::parent_path(resolve(modelPath)));
}

/// Beside the model, or if that is a link, beside what it leads to.
std::string findExternal(StringRef modelPath, StringRef location) {
  for (const std::string &model : runtime::followLinks(modelPath.str()))
    if (std::string file = runtime::folderOf(model) + location.str(); fs::exists(file))
      return file;
  return runtime::folderOf(modelPath.str()) + location.str();
}

void noteExternalFiles(const Graph &graph, StringRef modelPath, llvm::StringSet<> &seen) {
  auto note = [&](const StoredTensor &tensor) {
    if (tensor.external)
      for (auto [key, value] : *tensor.external)
        if (key == "location" && seen.insert(value).second)
          runtime::noteInput(findExternal(modelPath, value));
  };
  llvm::for_each(graph.initializers, note);
  for (const Node &node : graph.nodes) {
    for (const Attribute &attribute : node.attributes)
      if (const auto *tensor = std::get_if<StoredTensor>(&attribute.value))
        note(*tensor);
    forEachSubgraph(node, [&](const Graph &inner) { noteExternalFiles(inner, modelPath, seen); });
  }
}

} // namespace

void noteExternalFiles(const Model &model, StringRef modelPath) {
  llvm::StringSet<> seen;
  noteExternalFiles(model.graph, modelPath, seen);
  for (const Function &function : model.functions)
    noteExternalFiles(function.body, modelPath, seen);
}

Expected<ArrayRef<char>> TensorReader::read(const StoredTensor &tensor, size_t elementBytes) {
  Expected<uint64_t> needed = countBytes(tensor.dims, static_cast<int64_t>(elementBytes));
  if (!needed)
    return needed.takeError();

  ArrayRef<char> bytes = tensor.bytes;
  if (tensor.external) {
    if (llvm::Error error = readExternal(tensor, *needed).moveInto(bytes))
      return error;
  } else if (tensor.itemBytes > elementBytes) {
    bytes = narrow(bytes, *tensor.itemBytes, elementBytes);
  }
  if (bytes.size() != *needed)
    return makeError("has {0} bytes of data, but {1}[{2}] takes {3}", bytes.size(),
                     getName(tensor.type), llvm::make_range(tensor.dims.begin(), tensor.dims.end()),
                     *needed);
  if (tensor.type == DataType::Bool && llvm::any_of(bytes, [](char c) { return c != 0 && c != 1; }))
    return makeError("holds a bool that is neither 0 nor 1");
  return bytes;
}

Expected<ArrayRef<char>> TensorReader::readExternal(const StoredTensor &tensor, uint64_t bytes) {
  StringRef location;
  uint64_t offset = 0;
  uint64_t length = bytes;
  for (auto [key, value] : *tensor.external) {
    if (key == "location")
      location = value;
    else if ((key == "offset" && value.getAsInteger(10, offset)) ||
             (key == "length" && value.getAsInteger(10, length)))
      return makeError("has the external {0} {1}, which is no count of bytes", key, quote(value));
  }
  Expected<StringRef> file = mapFile(location);
  if (!file)
    return file.takeError();
  if (offset > file->size() || length > file->size() - offset)
    return makeError("is stored as {0} bytes at offset {1} of {2}, which has only {3} bytes; that "
                     "file is truncated or belongs to another model",
                     length, offset, quote(location), file->size());
  return ArrayRef<char>(file->data() + offset, length);
}

Expected<StringRef> TensorReader::mapFile(StringRef location) {
  if (auto known = files.find(location); known != files.end())
    return known->second->getBuffer();
  if (location.empty() || location.contains('\0'))
    return makeError("is stored externally, but names no file");
  auto leavesFolder = [&] {
    return makeError("is stored in {0}, which is outside the model's folder; save the model with "
                     "its data beside it",
                     quote(location));
  };
  llvm::SmallString<256> relative(location);
  path::remove_dots(relative, /*remove_dot_dot=*/true);
  if (path::is_absolute(relative) || (!relative.empty() && *path::begin(relative) == ".."))
    return leavesFolder();

  std::string file = findExternal(modelPath, relative);
  if (!fs::is_regular_file(file))
    return makeError("is stored in the file {0}, which is missing; keep it beside the model",
                     quote(file));
  if (!isInFolderOf(modelPath, file))
    return leavesFolder();

  auto buffer =
      llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return makeError("is stored in {0}, which cannot be read: {1}", quote(file),
                     buffer.getError().message());
  runtime::noteMapped(file);
  store.noteFile(files[location] = std::move(*buffer));
  return files[location]->getBuffer();
}

ArrayRef<char> TensorReader::narrow(ArrayRef<char> items, size_t itemBytes, size_t elementBytes) {
  size_t count = items.size() / itemBytes;
  char *elements = narrowed.Allocate<char>(count * elementBytes);
  for (size_t i = 0; i < count; ++i)
    std::memcpy(elements + i * elementBytes, &items[i * itemBytes], elementBytes);
  return {elements, count * elementBytes};
}

} // namespace tir::onnx
