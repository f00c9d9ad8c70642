// Decides where the large constants of some IR go, saves them, and prints the IR.

#include "driver/write_ir.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include "driver/ir_version.h"
#include "driver/read_ir.h"
#include "driver/side_file.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {
namespace {

using runtime::Place;
using PrintIr = function_ref<LogicalResult(raw_ostream &)>;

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
    return emitError(UnknownLoc::get(context))
           << "cannot create the folder '" << folder << "' for weights: " << error.message()
           << "; name another with --weights-dir, or an output file with -o";
  return std::string(folder);
}

void relocateWeights(Operation *root, function_ref<WeightsAttr(WeightsAttr)> locate) {
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](WeightsAttr weights) -> std::optional<Attribute> { return locate(weights); });
  replacer.recursivelyReplaceElementsIn(root);
}

/// Writes the side file of the IR that goes to `place`, and makes `root` name it.
LogicalResult saveBeside(OutputSet &outputs, Operation *root, const OutputFile &file,
                         const Place &place, PrintIr print) {
  MLIRContext *context = root->getContext();
  FailureOr<SmallVector<WeightsAttr>> all = collectWeights(root);
  if (failed(all) || all->empty())
    return all;
  SideFile contents(context);
  for (WeightsAttr weights : *all)
    contents.add(weights);
  auto name = [&](StringRef fileName) {
    relocateWeights(root, [&](WeightsAttr weights) { return contents.locate(weights, fileName); });
  };
  auto printBridge = [&](runtime::Sink &sink, const std::string &secondName) {
    SmallString<256> absolute(secondName);
    (void)fs::make_absolute(absolute);
    bool isBeside = runtime::folderOf(secondName) == runtime::folderOf(place.path);
    name(isBeside ? llvm::sys::path::filename(secondName) : absolute.str());
    // A failure shows when it is printed again.
    streamed([&](raw_ostream &stream) { (void)print(stream); })(sink);
  };

  OutputFile side = SideFile::at(SideFile::getPathBeside(place.path));
  side.like = place.file;
  auto save = [&]() -> runtime::Status {
    if (contents.isSavedAt(side.path))
      return outputs.claim(side);
    TIR_RETURN_IF_ERROR(checkNotNeeded(side.path, place));
    TIR_RETURN_IF_ERROR(
        outputs.write(side, streamed([&](raw_ostream &to) { contents.write(to); })));
    return outputs.bridge(file, printBridge);
  };
  if (failed(diagnose(context, save())))
    return failure();
  name(llvm::sys::path::filename(side.path));
  return success();
}

/// The file's name follows from its contents, so it never replaces one that other IR needs.
LogicalResult saveShared(OutputSet &outputs, Operation *root, const std::string &folder,
                         SharedSideFiles &shared) {
  FailureOr<SmallVector<WeightsAttr>> all = collectWeights(root);
  if (failed(all) || all->empty())
    return all;
  SideFile contents(root->getContext());
  for (WeightsAttr weights : *all)
    if (!shared.places.contains(SideFile::getKey(weights)))
      contents.add(weights);

  std::string name = contents.getNameFromContents();
  if (!contents.empty()) {
    OutputFile side = SideFile::at(shared.paths.emplace_back(folder + name));
    auto write = [&](raw_ostream &stream) { contents.write(stream); };
    if (!contents.isSavedAt(side.path) &&
        failed(diagnose(root->getContext(), outputs.write(side, streamed(write)))))
      return failure();
  }
  relocateWeights(root, [&](WeightsAttr weights) {
    WeightsAttr &place = shared.places[SideFile::getKey(weights)];
    return place ? place : place = contents.locate(weights, name);
  });
  return success();
}

} // namespace

LogicalResult prepareToStream(Operation *root, StringRef weightsDir) {
  MLIRContext *context = root->getContext();
  WeightStore &store = WeightStore::get(context);
  FailureOr<SmallVector<WeightsAttr>> all = collectWeights(root);
  if (failed(all) || failed(markVersion(root)))
    return failure();
  SideFile contents(context);
  for (WeightsAttr weights : *all)
    if (!store.getSource(weights))
      contents.add(weights);

  std::string path;
  if (!contents.empty()) {
    FailureOr<std::string> folder = makeSharedFolder(context, weightsDir);
    if (failed(folder))
      return failure();
    // Whoever reads the stream may need the file before this tool has ended.
    path = *folder + "/" + contents.getNameFromContents();
    auto write = [&](raw_ostream &stream) { contents.write(stream); };
    if (!contents.isSavedAt(path) && failed(diagnose(context, writeNow(SideFile::at(path), write))))
      return failure();
  }
  if (!all->empty())
    relocateWeights(root, [&](WeightsAttr weights) {
      WeightsAttr source = store.getSource(weights);
      return source ? source : contents.locate(weights, path);
    });
  return success();
}

LogicalResult writeIr(OutputSet &outputs, Operation *root, const IrOutput &output, PrintIr print) {
  OutputFile file{output.path.str(), output.mayReplaceInput ? FileKind::Ir : FileKind::Other};
  // The user named only the folder of a dump.
  if (failed(markVersion(root)))
    return failure();
  // If there is no such place, writing says why.
  runtime::Result<Place> place = Place::find(file.path);
  auto saveWeights = [&] {
    if (place->isStream)
      return prepareToStream(root, output.weightsDir);
    return output.shared ? saveShared(outputs, root, runtime::folderOf(file.path), *output.shared)
                         : saveBeside(outputs, root, file, *place, print);
  };
  if (place.ok() && file.path != "/dev/null" && failed(saveWeights()))
    return failure();
  LogicalResult printed = success();
  auto contents = [&](raw_ostream &stream) { printed = print(stream); };
  return failure(failed(diagnose(root->getContext(), outputs.write(file, streamed(contents)))) ||
                 failed(printed));
}

LogicalResult writeModule(OutputSet &outputs, ModuleOp module, const IrOutput &output) {
  return writeIr(outputs, module, output, [&](raw_ostream &stream) {
    BytecodeWriterConfig config;
    config.setDesiredBytecodeVersion(kBytecodeVersion);
    if (output.path.ends_with(".mlirbc"))
      return writeBytecodeToFile(module, stream, config);
    module.print(stream);
    return success();
  });
}

} // namespace tir
