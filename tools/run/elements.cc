// Works on the elements of tensors whose type is known only at run time.

#include "tools/run/elements.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <span>
#include <system_error>
#include <type_traits>
#include <vector>

#include "runtime/text.h"

namespace tir::run {
namespace {

using runtime::concat;
using runtime::error;
using runtime::Result;
using runtime::Tensor;

/// The upper half of a float.
struct Bfloat16 {
  explicit Bfloat16(float value) {
    auto wide = std::bit_cast<uint32_t>(value);
    uint32_t toNearestEven = 0x7fff + (wide >> 16 & 1);
    bits = std::isnan(value) ? 0x7fc0 : (wide + toNearestEven) >> 16;
  }
  operator float() const { return std::bit_cast<float>(uint32_t(bits) << 16); }

  uint16_t bits;
};

template <typename T, typename Owner>
auto elementsAs(Owner &tensor) {
  using Element = std::conditional_t<std::is_const_v<Owner>, const T, T>;
  return std::span(reinterpret_cast<Element *>(tensor.data()), tensor.numElements());
}

template <typename T, typename... Others, typename Owner, typename Visitor>
auto visitByWidth(Owner &tensor, Visitor visitor) {
  if constexpr (sizeof...(Others) != 0)
    if (tensor.type().bits != sizeof(T) * 8)
      return visitByWidth<Others...>(tensor, visitor);
  return visitor(elementsAs<T>(tensor));
}

/// Calls `visitor` with the elements as a span of their own type.
template <typename Owner, typename Visitor>
auto visitElements(Owner &tensor, Visitor visitor) {
  switch (tensor.type().code) {
  case kDLInt:
    return visitByWidth<int8_t, int16_t, int32_t, int64_t>(tensor, visitor);
  case kDLUInt:
    return visitByWidth<uint8_t, uint16_t, uint32_t, uint64_t>(tensor, visitor);
  case kDLFloat:
    return visitByWidth<_Float16, float, double>(tensor, visitor);
  case kDLBfloat:
    return visitByWidth<Bfloat16>(tensor, visitor);
  default:
    return visitByWidth<bool>(tensor, visitor);
  }
}

std::string normaliseLiteral(std::string_view text) {
  static constexpr std::string_view kSpaces = " \t\r\n";
  std::string literal(text.substr(0, text.find_last_not_of(kSpaces) + 1));
  literal.erase(0, literal.find_first_not_of(kSpaces));
  std::ranges::transform(literal, literal.begin(), [](unsigned char c) { return std::tolower(c); });
  return literal.starts_with('+') && !literal.starts_with("+-") ? literal.substr(1) : literal;
}

template <typename T>
std::errc parseWhole(std::string_view text, T &value) {
  auto [end, code] = std::from_chars(text.begin(), text.end(), value);
  return end == text.end() ? code : std::errc::invalid_argument;
}

/// If `text` is no T, says what a T is.
template <typename T>
std::optional<std::string> parseInto(std::string_view text, T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = text == "true" || text == "1";
    if (!value && text != "false" && text != "0")
      return "true or false";
  } else if constexpr (std::is_integral_v<T>) {
    if (parseWhole(text, value) != std::errc())
      return concat("an integer from ", +std::numeric_limits<T>::min(), " to ",
                    +std::numeric_limits<T>::max());
  } else {
    std::conditional_t<std::is_same_v<T, float>, float, double> wide = 0;
    std::errc code = parseWhole(text, wide);
    value = T(wide);
    if (code != std::errc() || std::isinf(double(value)) != std::isinf(wide))
      return "a number in its range";
  }
  return std::nullopt;
}

template <typename From, typename To>
Result<Tensor> convert(const Tensor &tensor, DLDataType type) {
  Result<Tensor> result = Tensor::allocate(type, tensor.shape());
  if (result.ok())
    std::ranges::transform(elementsAs<From>(tensor), elementsAs<To>(*result).begin(),
                           [](From value) { return To(value); });
  return result;
}

template <typename T>
std::string elementText(T value) {
  if constexpr (std::is_same_v<T, bool>)
    return value ? "true" : "false";
  else if constexpr (std::is_integral_v<T>)
    return std::to_string(value);
  else
    return runtime::formatted("%.7g", double(value));
}

std::string indexText(int64_t position, const runtime::Shape &shape) {
  std::vector<int64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
  return concat("[", runtime::join(index), "]");
}

/// NaNs are counted, and left out of the rest.
template <typename T>
std::string statisticsText(std::span<const T> values, const runtime::Shape &shape) {
  const T *least = nullptr;
  const T *greatest = nullptr;
  double sum = 0;
  size_t numbers = 0;
  for (const T &value : values) {
    if (std::isnan(double(value)))
      continue;
    least = !least || value < *least ? &value : least;
    greatest = !greatest || value > *greatest ? &value : greatest;
    sum += double(value);
    ++numbers;
  }
  if (numbers == 0)
    return "all NaN";
  auto located = [&](const T *value) {
    return concat(elementText(*value), " at ", indexText(value - values.data(), shape));
  };
  return concat("min ", located(least), ", max ", located(greatest), ", mean ",
                elementText(sum / numbers),
                numbers < values.size() ? concat(", ", values.size() - numbers, " NaN") : "");
}

} // namespace

bool isLiteral(std::string_view text) {
  std::string literal = normaliseLiteral(text);
  double number = 0;
  return literal == "true" || literal == "false" ||
         parseWhole(literal, number) != std::errc::invalid_argument;
}

Result<Tensor> parseLiteral(std::string_view text, DLDataType type) {
  Result<Tensor> tensor = Tensor::allocate(type, {});
  TIR_RETURN_IF_ERROR(tensor.status());
  auto parse = [&](auto values) { return parseInto(normaliseLiteral(text), values[0]); };
  if (std::optional<std::string> wanted = visitElements(*tensor, parse))
    return error("'", text, "' is no ", runtime::typeName(type), "; pass ", *wanted);
  return tensor;
}

void fillForTiming(Tensor &tensor, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  visitElements(tensor, [&]<typename T>(std::span<T> values) {
    for (T &value : values)
      value = T(std::is_integral_v<T> ? 1 : uniform(random));
  });
}

Result<Tensor> widenBfloat16(const Tensor &tensor) {
  return convert<Bfloat16, float>(tensor, {kDLFloat, 32, 1});
}

Result<Tensor> narrowToBfloat16(const Tensor &tensor) {
  return convert<float, Bfloat16>(tensor, {kDLBfloat, 16, 1});
}

std::string summarise(const Tensor &tensor) {
  constexpr size_t kShownInFull = 16;
  constexpr size_t kShownAtEachEnd = 3;
  return visitElements(tensor, [&]<typename T>(std::span<const T> values) {
    auto list = [](std::span<const T> part) { return runtime::join(part, elementText<T>); };
    if (tensor.shape().empty())
      return list(values);
    if (values.size() <= kShownInFull)
      return concat("[", list(values), "]");
    return concat("[", list(values.first(kShownAtEachEnd)), ", ..., ",
                  list(values.last(kShownAtEachEnd)), "]\n  ",
                  statisticsText(values, tensor.shape()));
  });
}

double measureError(const Tensor &actual, const Tensor &expected) {
  DLDataType type = expected.type();
  if (std::equal(actual.data(), actual.data() + actual.bytes(), expected.data()))
    return 0;
  if (type.code != kDLFloat && type.code != kDLBfloat)
    return INFINITY;
  double largest = 0, furthest = 0;
  visitElements(expected, [&]<typename T>(std::span<const T> wanted) {
    for (const T *found = elementsAs<T>(actual).data(); T element : wanted) {
      auto x = double(*found++), y = double(element);
      if (std::isfinite(x) && std::isfinite(y)) {
        largest = std::max(largest, std::abs(y));
        furthest = std::max(furthest, std::abs(x - y));
      } else if (x != y && !(std::isnan(x) && std::isnan(y))) {
        furthest = INFINITY;
      }
    }
  });
  double rounding = type.bits == 64         ? 1e-10
                    : type.bits == 32       ? 1e-4
                    : type.code == kDLFloat ? 4e-3
                                            : 3e-2;
  return furthest == 0 ? 0 : furthest / (largest * rounding);
}

bool parseInteger(std::string_view text, int64_t &value) {
  return parseWhole(normaliseLiteral(text), value) == std::errc();
}

} // namespace tir::run
