// What all stored JSON has in common. Errors begin with `place`.
#pragma once

#include "app/io/files/input_file.hpp"
#include "app/io/files/json.hpp"
#include "app/io/files/output_file.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

/// Nothing is wrong with the file, but a later release wrote it.
struct NewerFormat : Error {
  using Error::Error;
};

/// A kind of stored JSON, with the newest version that this release reads and writes.
struct StoredFormat {
  const char* name;
  int version;

  bool is_named_in(const Json& json) const {
    return json.is_object() && json.value("format", Json()) == name;
  }
  /// Throws Error unless `json` is an object of this format and no newer. With `keys`, it may have no others.
  void check(const Json& json, const std::string& place, std::vector<std::string> keys = {}) const;
  Json read(const fs::path& file, size_t most_bytes, std::vector<std::string> keys = {}) const;
  /// Puts the format and the version before the members.
  Json with(const Json& members) const;
  void write(const fs::path& file, const Json& members) const;
};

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
