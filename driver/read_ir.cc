// Parses IR files, and remembers which side files they need.

#include "driver/read_ir.h"

#include <unistd.h>

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FileSystem.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include "driver/ir_version.h"
#include "driver/side_file.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {
namespace {

using runtime::Place;

/// An IR file that was read, and a side file that it needs.
struct InputPair {
  std::string path;
  Place ir, sideFile;
};
std::vector<InputPair> inputPairs;

runtime::Result<Place> findInput(StringRef path) {
  if (struct stat status; path == "-" && fstat(STDIN_FILENO, &status) == 0)
    return Place{.file = status, .isStream = true};
  return Place::find(path.str());
}

bool replaces(const Place &output, const Place &input) {
  if (!input.isStream)
    return output.hasSameName(input);
  if (input.file && S_ISREG(input.file->st_mode))
    return output.isSameFile(input) && input.file->st_nlink == 1;
  // A pipe does not tell its source. That may be the output, as in `tir-opt m | tir-opt -o m`.
  return output.file.has_value();
}

} // namespace

std::vector<std::string> getSideFileFolders(StringRef path) {
  if (path == "-" || !fs::is_regular_file(path))
    return {""};
  std::vector<std::string> folders;
  for (const std::string &step : runtime::followLinks(path.str()))
    if (std::string folder = runtime::folderOf(step); !llvm::is_contained(folders, folder))
      folders.push_back(folder);
  return folders;
}

LogicalResult prepareToParse(MLIRContext *context, StringRef path, StringRef input) {
  WeightStore::get(context).setBaseFolders(getSideFileFolders(path));
  return checkVersion(context, input);
}

void noteIrFile(StringRef path) {
  noteInput(path.str(), FileKind::Ir);
  noteInput(SideFile::getPathBeside(runtime::followLinks(path.str()).back()), FileKind::SideFile);
}

void noteSideFiles(Operation *root, StringRef path) {
  SetVector<StringRef> names;
  AttrTypeWalker walker;
  walker.addWalk([&](WeightsAttr weights) { names.insert(weights.getFile()); });
  root->walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });

  runtime::Result<Place> ir = findInput(path);
  for (const std::string &folder : getSideFileFolders(path)) {
    for (StringRef name : names) {
      std::string file = (name.starts_with("/") ? "" : folder) + name.str();
      noteInput(file, FileKind::SideFile);
      runtime::noteMapped(file);
      if (auto side = Place::find(file); side.ok() && side->file && ir.ok())
        inputPairs.push_back({path.str(), *ir, *side});
    }
  }
}

OwningOpRef<ModuleOp> readModule(StringRef path, MLIRContext *context) {
  return readModule(readFile(path), path, context);
}

OwningOpRef<ModuleOp> readModule(FileOrError file, StringRef path, MLIRContext *context) {
  auto prepare = [&](StringRef input) { return prepareToParse(context, path, input); };
  OwningOpRef<ModuleOp> module = parseFile(std::move(file), context, prepare);
  if (!module || failed(checkVersion(*module)))
    return nullptr;
  noteIrFile(path);
  noteSideFiles(*module, path);
  return module;
}

runtime::Status checkNotNeeded(const std::string &sideFile, const Place &ir) {
  runtime::Result<Place> place = Place::find(sideFile);
  for (const InputPair &input : inputPairs)
    if (place.ok() && place->hasSameName(input.sideFile) && !replaces(ir, input.ir))
      return runtime::error("cannot write '", sideFile, "': the input '", input.path,
                            "' keeps its weights there; name another output");
  return {};
}

} // namespace tir
