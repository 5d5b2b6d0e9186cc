#include "app/io/files/json.hpp"

#include <fmt/format.h>

#include <sstream>

#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

Json parse_json(const std::string& text, const std::string& source) {
  constexpr int kMaxDepth = 64;
  std::istringstream stream(text);
  const auto failure = [&](std::size_t bytes_read, std::string_view cause) {
    const std::string_view before =
        std::string_view(text).substr(0, std::max<std::size_t>(bytes_read, 1) - 1);
    return Error(fmt::format("{}: line {}, column {}: {}", source, std::ranges::count(before, '\n') + 1,
                             before.size() - (before.rfind('\n') + 1) + 1, valid_utf8(cause)));
  };
  const auto bytes_read = [&] {
    return static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  };
  const auto limit_depth = [&](int depth, Json::parse_event_t event, const Json&) {
    const bool opens =
        event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start;
    if (opens && depth >= kMaxDepth) throw failure(bytes_read(), "JSON may be nested at most 64 deep");
    return true;
  };
  // The library's messages begin with its own code and place.
  const auto after = [](std::string_view what, std::string_view mark) {
    return what.substr(what.find(mark) + mark.size(), 200);
  };
  try {
    return Json::parse(stream, limit_depth);
  } catch (const Json::parse_error& error) {
    throw failure(error.byte, after(error.what(), ": "));
  } catch (const Json::exception& error) {
    throw failure(bytes_read(), after(error.what(), "] "));
  }
}

std::string escape_bytes(const std::string& name) {
  if (valid_utf8(name) == name) return name;
  std::string stored;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    stored += byte < 128 ? std::string(1, letter) : '\0' + fmt::format("{:02x}", byte);
  }
  return stored;
}

std::string unescape_bytes(const std::string& stored) {
  std::string name;
  for (size_t at = 0; at < stored.size(); ++at) {
    unsigned char byte = stored[at];
    if (byte == 0 && at + 2 < stored.size()) {
      std::from_chars(&stored[at + 1], &stored[at + 3], byte, 16);
      at += 2;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

}  // namespace pixelrace
