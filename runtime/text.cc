// Builds the text of messages.

#include "runtime/text.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

namespace tir::runtime {

void append(std::string &text, std::initializer_list<Piece> pieces) {
  for (const Piece &piece : pieces) {
    if (const auto *words = std::get_if<std::string_view>(&piece.value))
      text += *words;
    else if (const auto *number = std::get_if<int64_t>(&piece.value))
      text += std::to_string(*number);
    else
      text += std::to_string(std::get<uint64_t>(piece.value));
  }
}

std::string counted(int64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string formatted(const char *format, ...) {
  va_list values;
  va_start(values, format);
  int size = std::vsnprintf(nullptr, 0, format, values);
  va_end(values);
  std::string text(std::max(size, 0), '\0');
  va_start(values, format);
  (void)std::vsnprintf(text.data(), text.size() + 1, format, values);
  va_end(values);
  return text;
}

std::string_view takeUntil(std::string_view &text, char separator) {
  std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

} // namespace tir::runtime
