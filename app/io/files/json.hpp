#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace pixelrace {

using Json = nlohmann::ordered_json;

/// Refuses nesting deeper than 64. Errors name `source`, the line and the column.
Json parse_json(const std::string& text, const std::string& source);

}  // namespace pixelrace
