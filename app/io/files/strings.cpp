#include "app/io/files/strings.hpp"

#include "app/io/files/json.hpp"

namespace pixelrace {
namespace {

std::string as_json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShownBytes = 60;
  return as_json_string(text.substr(0, kShownBytes)) + (text.size() > kShownBytes ? "..." : "");
}

std::string valid_utf8(std::string_view text) { return Json::parse(as_json_string(text)).get<std::string>(); }

}  // namespace pixelrace
