// What all stored JSON has in common. Errors begin with `place`.
#pragma once

#include "app/io/files/json.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

/// Nothing is wrong with the file, but a later release wrote it.
struct NewerFormat : Error {
  using Error::Error;
};

inline bool has_format(const Json& json, const char* format) {
  return json.is_object() && json.value("format", Json()) == format;
}
/// Throws Error unless `json` is an object of this format, in a version that this release reads.
void check_format(const Json& json, const char* format, int newest_version, const std::string& place);
/// Throws Error, with the nearest valid key, if `json` has any other.
void check_keys(const Json& json, const std::vector<std::string>& valid, const std::string& place);

[[noreturn]] void refuse_value(const Json& found, std::string_view key, std::string_view expected,
                               const std::string& place);

// A key that is left out gives the fallback, or an empty list.

std::string text_at(const Json& json, const char* key, const std::string& place,
                    const std::string& fallback = {});
Json list_at(const Json& json, const char* key, const std::string& place);
std::vector<std::string> strings_at(const Json& json, const char* key, const char* what,
                                    const std::string& place);

}  // namespace pixelrace
