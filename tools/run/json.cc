// Writes JSON.

#include "tools/run/json.h"

#include "runtime/text.h"

namespace tir::run {

Json::Json(int64_t number) : encoded(std::to_string(number)) {}

Json::Json(double number) : encoded(runtime::formatted("%.6f", number)) {}

Json::Json(std::string_view string) : encoded("\"") {
  for (unsigned char byte : string) {
    if (byte < ' ')
      encoded += runtime::formatted("\\u%04x", byte);
    else
      encoded.append(byte == '"' || byte == '\\' ? "\\" : "").push_back(byte);
  }
  encoded += '"';
}

Json Json::object(const Members &members) {
  auto show = [](const auto &member) {
    return Json(member.first).text() + ": " + member.second.text();
  };
  Json result;
  result.encoded = "{" + runtime::join(members, show) + "}";
  return result;
}

Json Json::array(const std::vector<Json> &values) {
  Json result;
  result.encoded = "[" + runtime::join(values, &Json::text) + "]";
  return result;
}

} // namespace tir::run
