#include "app/io/files/strings.hpp"

#include <cmath>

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

std::string printable(std::string_view text) {
  std::string shown = valid_utf8(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return std::iscntrl(byte) != 0 && byte != '\n' && byte != '\t'; }, '?');
  return shown;
}

std::string text_cell(std::string_view text) {
  constexpr size_t kMostBytes = 2000;
  std::string plain = valid_utf8(text.substr(0, kMostBytes));
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  const std::string_view words = trimmed(plain);
  if (words.empty()) return "";
  const bool is_formula = std::string_view("=+-@'").find(words[0]) != words.npos;
  const bool is_value = words.find_first_not_of("0123456789+-.,:/%$()eE ") == words.npos ||
                        lower_case(words) == "true" || lower_case(words) == "false";
  std::string cell = is_formula || is_value ? "\"'" : "\"";
  for (const char byte : plain) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

std::optional<std::vector<double>> parse_numbers(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n", kSeparators = ", \t\r\n";
  text = trimmed(text, " \t\r\n[]()");
  std::vector<double> values;
  for (size_t at = text.find_first_not_of(kSpace); at != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(kSeparators, at), text.size());
    const std::optional<double> value = finite_number(text.substr(at, end - at));
    if (!value) return std::nullopt;
    values.push_back(*value);
    at = text.find_first_not_of(kSpace, end);
    if (at != std::string_view::npos && text[at] == ',') at = text.find_first_not_of(kSpace, at + 1);
  }
  return values;
}

}  // namespace pixelrace
