// A knob is a number that a rule leaves open. Its usual value gives the untuned schedule, and its
// options are what the tuner may try.

#ifndef TIR_PASSES_SCHEDULE_KNOBS_H_
#define TIR_PASSES_SCHEDULE_KNOBS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/StringRef.h"

namespace tir {

struct Knob {
  /// The block's name, a dot and the rule's word for it, as in "C.rows".
  std::string name;
  int64_t value = 0;
  /// In rising order, with the usual value among them.
  std::vector<int64_t> options;
  /// If the value is the size of a tile, the number of such units to be tiled, and otherwise 0.
  int64_t extent = 0;
};

/// Values for some knobs, by name.
using Choices = std::map<std::string, int64_t>;

Choices getChoices(const std::vector<Knob> &knobs);

/// Such as "C.rows=6 C.unroll=4".
std::string spell(const Choices &choices);
std::optional<Choices> parseChoices(llvm::StringRef text);

/// `first`, twice that and so on, up to `last`.
std::vector<int64_t> getDoublings(int64_t first, int64_t last);

} // namespace tir

#endif // TIR_PASSES_SCHEDULE_KNOBS_H_
