// Tries the edits of each kind all at once, then in halves, quarters and so on. No kind goes to
// finer pieces while another still succeeds with coarse ones, which keeps the runs few.

#include "tools/reduce/search.h"

#include <algorithm>
#include <string>
#include <utility>

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

#include "tools/reduce/edits.h"

using namespace mlir;

namespace tir {
namespace {

std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, OpPrintingFlags().assumeVerified());
  return text;
}

bool isValid(ModuleOp module) {
  ScopedDiagnosticHandler silence(module.getContext(), [](Diagnostic &) {});
  return succeeded(verify(module));
}

class Search {
public:
  Search(OwningOpRef<ModuleOp> &best, function_ref<bool(ModuleOp)> keeps)
      : best(best), keeps(keeps), size(countOps(*best), print(*best).size()) {}

  void run() {
    for (Size previous; previous != size;) {
      previous = size;
      // If the failure is about dead code, that has to go piece by piece like any other.
      OwningOpRef<ModuleOp> clean = best->clone();
      eraseDeadCode(*clean);
      erasesDeadCode =
          isValid(*clean) && (print(*clean) == print(*best) || offer(std::move(clean)));
      for (size_t pieces = 1, mostEdits = 1; pieces < 2 * mostEdits;) {
        Size before = size;
        mostEdits = 0;
        for (EditKind kind : getEditKinds())
          mostEdits = std::max(mostEdits, tryPieces(kind, pieces));
        pieces = size == before ? pieces * 2 : std::min<size_t>(pieces, 2);
      }
    }
  }

private:
  /// Ops, and then characters. It falls with each step, so the search ends.
  using Size = std::pair<int64_t, size_t>;

  /// Returns how many edits of the kind are left.
  size_t tryPieces(EditKind kind, size_t pieces) {
    size_t count = kind(*best).size(), length = llvm::divideCeil(count, pieces);
    for (size_t start = 0; start < count;) {
      OwningOpRef<ModuleOp> candidate = best->clone();
      Edits edits = kind(*candidate);
      for (size_t edit = std::min(start + length, count); edit-- > start;)
        edits[edit]();
      if (erasesDeadCode)
        eraseDeadCode(*candidate);
      if (offer(std::move(candidate)))
        count = kind(*best).size();
      else
        start += length;
    }
    return count;
  }

  bool offer(OwningOpRef<ModuleOp> candidate) {
    if (!isValid(*candidate))
      return false;
    std::string text = print(*candidate);
    Size smaller(countOps(*candidate), text.size());
    if (smaller >= size || !tried.insert(llvm::xxh3_64bits(text)).second || !keeps(*candidate))
      return false;
    best = std::move(candidate);
    size = smaller;
    return true;
  }

  OwningOpRef<ModuleOp> &best;
  function_ref<bool(ModuleOp)> keeps;
  Size size;
  bool erasesDeadCode = false;
  DenseSet<uint64_t> tried;
};

} // namespace

int64_t countOps(ModuleOp module) {
  int64_t count = 0;
  module.getBody()->walk([&](Operation *) { ++count; });
  return count;
}

void shrink(OwningOpRef<ModuleOp> &module, function_ref<bool(ModuleOp)> keeps) {
  Search(module, keeps).run();
}

} // namespace tir
