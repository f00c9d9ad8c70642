// Answers a rule's questions from the choices that a schedule was given.

#include "passes/schedule/knobs.h"

#include "llvm/ADT/StringExtras.h"

#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

Choices getChoices(const std::vector<Knob> &knobs) {
  Choices choices;
  for (const Knob &knob : knobs)
    choices[knob.name] = knob.value;
  return choices;
}

std::string spell(const Choices &choices) {
  std::string text;
  for (const auto &[name, value] : choices)
    text += (text.empty() ? "" : " ") + name + "=" + std::to_string(value);
  return text;
}

std::optional<Choices> parseChoices(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  Choices choices;
  for (StringRef word : words)
    if (auto [name, value] = word.split('='); !llvm::to_integer(value, choices[name.str()], 10))
      return std::nullopt;
  return choices;
}

std::vector<int64_t> getDoublings(int64_t first, int64_t last) {
  std::vector<int64_t> values;
  for (int64_t value = first; value <= last; value *= 2)
    values.push_back(value);
  return values;
}

int64_t Schedule::choose(BlockOp block, StringRef word, int64_t usual, std::vector<int64_t> options,
                         int64_t extent) {
  options.push_back(usual);
  llvm::sort(options);
  options.erase(llvm::unique(options), options.end());
  if (options.size() == 1)
    return usual;

  std::string stem = (block.getName() + "." + word).str();
  std::ranges::replace_if(stem, [](char c) { return !llvm::isAlnum(c) && c != '.'; }, '_');
  std::string name = stem;
  if (int64_t earlier = timesAsked[stem]++)
    name += "#" + std::to_string(earlier + 1);
  auto chosen = choices.find(name);
  bool fits = chosen != choices.end() && llvm::is_contained(options, chosen->second);
  return knobs.emplace_back(Knob{name, fits ? chosen->second : usual, options, extent}).value;
}

} // namespace tir
