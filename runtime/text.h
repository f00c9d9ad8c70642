// Builds the text of messages with the standard library alone.

#ifndef TIR_RUNTIME_TEXT_H_
#define TIR_RUNTIME_TEXT_H_

#include <cstdint>
#include <functional>
#include <sstream>
#include <string>
#include <string_view>

namespace tir::runtime {

/// Writes its arguments one after another.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Writes what `show` makes of each item, with commas between.
template <typename Range, typename Show = std::identity>
std::string join(const Range &items, Show show = {}) {
  std::ostringstream text;
  const char *separator = "";
  for (const auto &item : items) {
    text << separator << std::invoke(show, item);
    separator = ", ";
  }
  return text.str();
}

/// Such as "1 input" or "2 inputs".
inline std::string counted(int64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

} // namespace tir::runtime

#endif // TIR_RUNTIME_TEXT_H_
