// Builds the text of messages. Streams would add their locales to every program that links this.

#ifndef TIR_RUNTIME_TEXT_H_
#define TIR_RUNTIME_TEXT_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

namespace tir::runtime {

/// A string or an integer. It owns nothing, so the code that builds a message stays small.
struct Piece {
  Piece(const char *text) : value(std::string_view(text)) {}
  Piece(std::string_view text) : value(text) {}
  Piece(const std::string &text) : value(std::string_view(text)) {}
  Piece(std::signed_integral auto number) : value(int64_t(number)) {}
  Piece(std::unsigned_integral auto number) : value(uint64_t(number)) {}
  Piece(char) = delete;

  std::variant<std::string_view, int64_t, uint64_t> value;
};

void append(std::string &text, std::initializer_list<Piece> pieces);

/// Writes its arguments one after another.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  append(text, {Piece(parts)...});
  return text;
}

/// Writes what `show` makes of each item, with commas between.
template <typename Range, typename Show = std::identity>
std::string join(const Range &items, Show show = {}) {
  std::string text;
  const char *separator = "";
  for (const auto &item : items) {
    append(text, {separator, std::invoke(show, item)});
    separator = ", ";
  }
  return text;
}

/// Such as "1 input" or "2 inputs".
std::string counted(int64_t count, std::string_view noun);

/// As printf writes it.
[[gnu::format(printf, 1, 2)]] std::string formatted(const char *format, ...);

/// Removes from `text`, and returns, what comes before the first separator, or else all of it.
std::string_view takeUntil(std::string_view &text, char separator);

} // namespace tir::runtime

#endif // TIR_RUNTIME_TEXT_H_
