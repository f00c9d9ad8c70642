// Reads and writes IR files together with the side files that hold their large constants.

#include "driver/ir_files.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Builders.h"
#include "mlir/Parser/Parser.h"

#include "ir/tir/weight_store.h"
#include "support/input.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {
namespace {

constexpr StringLiteral kVersionAttribute = "tir.version";
constexpr int64_t kVersion = 1;

InFlightDiagnostic emitFileError(MLIRContext *context) {
  return emitError(UnknownLoc::get(context));
}

/// Standard output, a device, a pipe or a link: written through, and with no folder of its own.
bool isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || (!fs::status(path, status, /*follow=*/false) && !is_regular_file(status));
}

std::error_code writeThrough(StringRef path, function_ref<void(raw_ostream &)> write) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  if (error)
    return error;
  write(stream);
  stream.flush();
  error = stream.error();
  stream.clear_error();
  return error;
}

/// The old file stays whole until the new one is, and stays mapped afterwards.
std::error_code replaceFile(StringRef path, function_ref<void(raw_ostream &)> write) {
  SmallString<256> temporary;
  fs::createUniquePath("-%%%%%%%%.tmp", temporary, /*MakeAbsolute=*/false);
  temporary.insert(temporary.begin(), path.begin(), path.end());
  std::error_code error = writeThrough(temporary, write);
  if (!error)
    error = fs::rename(temporary, path);
  if (error)
    (void)fs::remove(temporary);
  return error;
}

LogicalResult checkWritten(MLIRContext *context, StringRef path, std::error_code error) {
  if (error)
    return emitFileError(context) << "cannot write '" << path << "': " << error.message();
  return success();
}

/// The constants to be saved in one side file, each once.
class SideFile {
public:
  explicit SideFile(MLIRContext *context) : context(context) {}

  void add(WeightsAttr weights) {
    ArrayRef<char> bytes = WeightStore::get(context).getBytes(weights);
    if (!offsets.try_emplace(getKey(weights), end).second)
      return;
    parts.push_back(bytes);
    end += llvm::alignTo(bytes.size(), kWeightsAlignment);
  }

  bool empty() const { return parts.empty(); }

  std::string getNameFromContents() const {
    std::string keys;
    for (auto [key, offset] : offsets)
      keys += llvm::utohexstr(key.first) + ':' + llvm::utostr(key.second) + ' ';
    return llvm::utohexstr(llvm::xxh3_64bits(keys), /*LowerCase=*/true, /*Width=*/16) + ".weights";
  }

  WeightsAttr locate(WeightsAttr weights, StringRef fileName) const {
    return WeightsAttr::get(context, fileName, offsets.lookup(getKey(weights)), weights.getBytes(),
                            weights.getHash());
  }

  LogicalResult write(StringRef path) const {
    return checkWritten(
        context, path, replaceFile(path, [&](raw_ostream &stream) {
          stream << kWeightsMagic;
          llvm::support::endian::write(stream, kWeightsVersion, llvm::endianness::little);
          for (ArrayRef<char> bytes : parts) {
            stream.write_zeros(
                llvm::offsetToAlignment(stream.tell(), llvm::Align(kWeightsAlignment)));
            stream.write(bytes.data(), bytes.size());
          }
        }));
  }

private:
  static std::pair<uint64_t, int64_t> getKey(WeightsAttr weights) {
    return {weights.getHash(), weights.getBytes()};
  }

  MLIRContext *context;
  llvm::MapVector<std::pair<uint64_t, int64_t>, int64_t> offsets;
  SmallVector<ArrayRef<char>> parts;
  int64_t end = kWeightsAlignment;
};

/// The large constants in `root`, in order, all loaded.
FailureOr<SmallVector<WeightsAttr>> collectWeights(Operation *root) {
  SmallVector<WeightsAttr> all;
  Operation *holder = nullptr;
  AttrTypeWalker walker;
  walker.addWalk([&](WeightsAttr weights) -> WalkResult {
    all.push_back(weights);
    return WeightStore::get(root->getContext()).load(weights, [&] {
      return holder->emitOpError();
    });
  });
  WalkResult result = root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    holder = op;
    return walker.walk(op->getAttrDictionary());
  });
  if (result.wasInterrupted())
    return failure();
  return all;
}

FailureOr<std::string> makeSharedFolder(MLIRContext *context, StringRef weightsDir) {
  SmallString<256> folder(weightsDir);
  if (folder.empty() && llvm::sys::path::cache_directory(folder))
    llvm::sys::path::append(folder, "tir", "weights");
  std::error_code error = fs::make_absolute(folder);
  if (!error)
    error = fs::create_directories(folder);
  if (error)
    return emitFileError(context) << "cannot create the folder '" << folder
                                  << "' for weights: " << error.message()
                                  << "; name another with --weights-dir, or an output file with -o";
  return std::string(folder);
}

LogicalResult saveWeights(Operation *root, StringRef path, StringRef weightsDir) {
  MLIRContext *context = root->getContext();
  FailureOr<SmallVector<WeightsAttr>> all = collectWeights(root);
  if (failed(all) || all->empty() || path == "/dev/null")
    return all;

  bool toStream = isStream(path);
  auto getKeptSource = [&](WeightsAttr weights) {
    return toStream ? WeightStore::get(context).getSource(weights) : nullptr;
  };
  SideFile file(context);
  for (WeightsAttr weights : *all)
    if (!getKeptSource(weights))
      file.add(weights);

  std::string filePath = (path + ".weights").str();
  if (toStream && !file.empty()) {
    FailureOr<std::string> folder = makeSharedFolder(context, weightsDir);
    if (failed(folder))
      return failure();
    filePath = *folder + "/" + file.getNameFromContents();
  }
  if (!file.empty() && failed(file.write(filePath)))
    return failure();

  StringRef fileName = toStream ? filePath : llvm::sys::path::filename(filePath);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](WeightsAttr weights) -> std::optional<Attribute> {
    WeightsAttr source = getKeptSource(weights);
    return source ? source : file.locate(weights, fileName);
  });
  replacer.recursivelyReplaceElementsIn(root);
  return success();
}

/// Read from the text itself, since the ops of a later version may not parse.
std::optional<int64_t> findVersion(StringRef text) {
  for (StringRef line : llvm::split(text, '\n')) {
    if (!line.ltrim().starts_with("module"))
      continue;
    SmallVector<StringRef> match;
    int64_t version = 0;
    if (llvm::Regex("[{ ,]tir\\.version *= *([0-9]+)").match(line, &match) &&
        llvm::to_integer(match[1], version, 10))
      return version;
    break;
  }
  return std::nullopt;
}

LogicalResult checkVersion(Location loc, int64_t version) {
  if (version > kVersion)
    return emitError(loc) << "the IR has " << kVersionAttribute << " = " << version
                          << ", but this release reads versions up to " << kVersion
                          << "; use a later release of tir";
  return success();
}

LogicalResult checkVersion(Operation *root) {
  Attribute value = root->getAttr(kVersionAttribute);
  if (!value)
    return success();
  auto version = dyn_cast<IntegerAttr>(value);
  if (!version || !version.getValue().isStrictlyPositive())
    return emitError(root->getLoc())
           << kVersionAttribute << " must be a positive integer, but is " << value;
  return checkVersion(root->getLoc(), version.getValue().getLimitedValue(INT64_MAX));
}

} // namespace

LogicalResult prepareToParse(MLIRContext *context, StringRef path, StringRef input) {
  WeightStore::get(context).setBaseFolder(
      fs::is_regular_file(path) ? llvm::sys::path::parent_path(path) : "");
  return checkVersion(UnknownLoc::get(context), findVersion(input).value_or(kVersion));
}

LogicalResult prepareToPrint(Operation *root, StringRef path, StringRef weightsDir) {
  if (failed(checkVersion(root)))
    return failure();
  if (isa<ModuleOp>(root))
    root->setAttr(kVersionAttribute, Builder(root).getI64IntegerAttr(kVersion));
  return saveWeights(root, path, weightsDir);
}

OwningOpRef<ModuleOp> readModule(StringRef path, MLIRContext *context) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> input = readInput(path);
  if (!input) {
    emitFileError(context) << toString(input.takeError());
    return nullptr;
  }
  if (failed(prepareToParse(context, path, (*input)->getBuffer())))
    return nullptr;
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(*input), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, ParserConfig(context));
  return module && succeeded(checkVersion(*module)) ? std::move(module) : nullptr;
}

LogicalResult writeModule(ModuleOp module, StringRef path, StringRef weightsDir) {
  if (failed(prepareToPrint(module, path, weightsDir)))
    return failure();
  std::string contents;
  llvm::raw_string_ostream stream(contents);
  BytecodeWriterConfig config;
  config.setDesiredBytecodeVersion(kBytecodeVersion);
  if (!path.ends_with(".mlirbc"))
    module.print(stream);
  else if (failed(writeBytecodeToFile(module, stream, config)))
    return failure();
  auto write = [&](raw_ostream &file) { file << contents; };
  return checkWritten(module.getContext(), path,
                      isStream(path) ? writeThrough(path, write) : replaceFile(path, write));
}

} // namespace tir
