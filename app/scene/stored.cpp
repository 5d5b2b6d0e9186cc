#include "app/scene/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/setting_text.hpp"

namespace pixelrace {

void check_keys(const Json& json, const std::vector<std::string>& valid, const std::string& place) {
  if (!json.is_object())
    throw Error(fmt::format("{}: expected a JSON object, found {}", place, json.type_name()));
  for (const auto& item : json.items()) {
    if (std::find(valid.begin(), valid.end(), item.key()) != valid.end()) continue;
    throw Error(fmt::format("{}: unknown key \"{}\"; the nearest valid one is \"{}\"", place, item.key(),
                            nearest_name(item.key(), valid)));
  }
}

void StoredFormat::check(const Json& json, const std::string& place, std::vector<std::string> keys) const {
  if (!is_named_in(json))
    throw Error(fmt::format("{}: expected a JSON object with \"format\": \"{}\"", place, name));
  const Json stated = json.value("version", Json());
  if (!stated.is_number_integer() || stated < 1)
    throw Error(fmt::format("{}: expected a \"version\" of 1 or more, found {}", place, stated.dump()));
  if (stated > version)
    throw NewerFormat(fmt::format("{}: version {} needs a newer Pixelrace; this one reads up to version {}",
                                  place, stated.dump(), version));
  keys.insert(keys.begin(), {"format", "version"});
  if (keys.size() > 2) check_keys(json, keys, place);
}

Json StoredFormat::read(const fs::path& file, size_t most_bytes, std::vector<std::string> keys) const {
  Json json = parse_json(InputFile(file).read_text(most_bytes), file.string());
  check(json, file.string(), std::move(keys));
  return json;
}

Json StoredFormat::with(const Json& members) const {
  Json json{{"format", name}, {"version", version}};
  json.update(members);
  return json;
}

void StoredFormat::write(const fs::path& file, const Json& members) const {
  write_text({file, IfTaken::kReplace}, with(members).dump(2) + '\n');
}

void refuse_value(const Json& found, std::string_view key, std::string_view expected,
                  const std::string& place) {
  throw Error(fmt::format("{}: \"{}\": expected {}, found {}", place, key, expected, found.dump()));
}

std::string text_at(const Json& json, const char* key, const std::string& place,
                    const std::string& fallback) {
  const Json value = json.value(key, Json(fallback));
  if (!value.is_string()) refuse_value(value, key, "a string", place);
  return value.get<std::string>();
}

Json list_at(const Json& json, const char* key, const std::string& place) {
  Json list = json.value(key, Json::array());
  if (!list.is_array()) refuse_value(list, key, "a list", place);
  return list;
}

std::vector<std::string> strings_at(const Json& json, const char* key, const char* what,
                                    const std::string& place) {
  std::vector<std::string> strings;
  for (const Json& item : list_at(json, key, place)) {
    if (!item.is_string()) refuse_value(item, key, what, place);
    strings.push_back(unescape_bytes(item.get<std::string>()));
  }
  return strings;
}

}  // namespace pixelrace
