// Finds the cache, tells builds of the compiler apart, and has LLVM keep the cache within bounds.
// Entries go through our own writer: that of llvm::localCache takes over the signals of the
// process, and ends it when the disk is full.

#include "codegen/cpu/kernel_cache.h"

#include <array>
#include <link.h>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;

namespace tir::cpu {
namespace {

constexpr uint64_t kMaxBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxFiles = 50'000;

std::string readBuildId(const dl_phdr_info &file) {
  for (const Elf64_Phdr &segment : ArrayRef(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    StringRef notes(reinterpret_cast<const char *>(file.dlpi_addr + segment.p_vaddr),
                    segment.p_memsz);
    while (notes.size() >= sizeof(Elf64_Nhdr)) {
      const auto *note = reinterpret_cast<const Elf64_Nhdr *>(notes.begin());
      size_t start = llvm::alignTo(sizeof *note + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
        return llvm::toHex(notes.substr(start, note->n_descsz));
      notes = notes.substr(llvm::alignTo(start + note->n_descsz, segment.p_align));
    }
  }
  return "";
}

/// Of the loaded file that holds this function. Empty if the linker gave it none.
template <typename Function>
std::string getBuildId(Function *function) {
  std::pair<uintptr_t, std::string> search(reinterpret_cast<uintptr_t>(function), "");
  auto visit = [](dl_phdr_info *file, size_t, void *data) {
    auto &[address, found] = *static_cast<decltype(search) *>(data);
    for (const Elf64_Phdr &segment : ArrayRef(file->dlpi_phdr, file->dlpi_phnum))
      if (segment.p_type == PT_LOAD &&
          address - file->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        found = readBuildId(*file);
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

} // namespace

KernelCache::KernelCache(Dialect *dialect) : Base(dialect) {
  // Plugins are left out, so that rebuilding a pass keeps the kernels that it does not change.
  std::array builds = {getBuildId(readBuildId), getBuildId(llvm::pruneCache),
                       getBuildId(registerMLIRContextCLOptions)};
  if (llvm::is_contained(builds, ""))
    return;
  compiler = llvm::join(builds, " ") + "\n";
  folder = runtime::cacheFolder("kernels");
  if (!folder.empty())
    llvm::pruneCache(folder, {.Interval = std::chrono::minutes(1),
                              .Expiration = std::chrono::days(30),
                              .MaxSizePercentageOfAvailableSpace = 10,
                              .MaxSizeBytes = kMaxBytes,
                              .MaxSizeFiles = kMaxFiles});
}

void KernelCache::enable(MLIRContext &context) {
  context.getLoadedDialect<BuiltinDialect>()->addInterface<KernelCache>();
}

runtime::CachedFile KernelCache::getEntry(MLIRContext &context, const std::string &key) {
  const auto *cache =
      context.getLoadedDialect<BuiltinDialect>()->getRegisteredInterface<KernelCache>();
  return cache ? runtime::CachedFile(cache->folder, cache->compiler + key)
               : runtime::CachedFile("", "");
}

} // namespace tir::cpu
