#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace pixelrace {

using Json = nlohmann::ordered_json;

/// Refuses nesting deeper than 64. Errors name `source`, the line and the column.
Json parse_json(const std::string& text, const std::string& source);

/// JSON holds only UTF-8, but a file name can be any bytes. Where it is not UTF-8, each byte above 127
/// becomes a NUL, which no name holds, and two hexadecimal digits.
std::string escape_bytes(const std::string& name);
std::string unescape_bytes(const std::string& stored);

}  // namespace pixelrace
