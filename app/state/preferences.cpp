#include "app/state/preferences.hpp"

#include <algorithm>
#include <cstdlib>
#include <ostream>

#include "app/io/files/files.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

constexpr const char* kFormat = "pixelrace-preferences";
constexpr int kVersion = 1;
constexpr size_t kMostRecent = 10;

fs::path folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && fs::path(value).is_absolute() ? value : "";
}

}  // namespace

void Preferences::remember(const std::string& file) {
  const std::string path = fs::absolute(file).lexically_normal().string();
  std::erase(recent, path);
  recent.insert(recent.begin(), path);
  recent.resize(std::min(recent.size(), kMostRecent));
}

fs::path preferences_file() {
  fs::path folder = folder_in("XDG_CONFIG_HOME");
  if (folder.empty() && !folder_in("HOME").empty()) folder = folder_in("HOME") / ".config";
  return folder.empty() ? folder : folder / "pixelrace" / "preferences.json";
}

Preferences load_preferences(const fs::path& file) {
  Preferences preferences;
  if (file.empty() || !fs::exists(file)) return preferences;
  const Json json = parse_json(read_small_file(file), file.string());
  check_format(json, kFormat, kVersion, file.string());
  check_keys(json, {"format", "version", "window-width", "window-height", "text-scale", "recent"},
             file.string());
  try {
    preferences.window = {std::clamp(json.value("window-width", preferences.window.width), 640, 16384),
                          std::clamp(json.value("window-height", preferences.window.height), 400, 16384)};
    preferences.text_scale = std::clamp(json.value("text-scale", preferences.text_scale), 0.5, 4.0);
    preferences.recent = json.value("recent", preferences.recent);
  } catch (const Json::exception& error) {
    throw Error(file.string() + ": " + error.what());
  }
  return preferences;
}

void save_preferences(const Preferences& preferences, const fs::path& file) {
  const Json json{{"format", kFormat},
                  {"version", kVersion},
                  {"window-width", preferences.window.width},
                  {"window-height", preferences.window.height},
                  {"text-scale", preferences.text_scale},
                  {"recent", preferences.recent}};
  fs::create_directories(file.parent_path());
  write_file(file, [&](std::ostream& out) {
    out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  });
}

}  // namespace pixelrace
