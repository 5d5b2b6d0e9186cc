#include "app/state/preferences.hpp"

#include <algorithm>

#include "app/io/files/folder_lock.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// In version 2 a recent entry may be a list of files. Version 3 adds "panel-width".
constexpr StoredFormat kFormat{"pixelrace-preferences", 3};
constexpr size_t kMostRecent = 10;

}  // namespace

void Preferences::remember(std::vector<std::string> files) {
  if (files.empty()) return;
  for (std::string& file : files) file = fs::absolute(file).lexically_normal().string();
  std::erase(recent, files);
  recent.insert(recent.begin(), files);
  recent.resize(std::min(recent.size(), kMostRecent));
}

Preferences load_preferences(const fs::path& file) {
  Preferences preferences;
  if (!fs::exists(file)) return preferences;
  const Json json = kFormat.read(file, kMaxSceneBytes,
                                 {"window-width", "window-height", "text-scale", "panel-width", "recent"});
  try {
    preferences.window = {std::clamp(json.value("window-width", preferences.window.width), 640, 16384),
                          std::clamp(json.value("window-height", preferences.window.height), 400, 16384)};
    preferences.text_scale = std::clamp(json.value("text-scale", preferences.text_scale), 0.5, 4.0);
    preferences.panel_width = std::clamp(json.value("panel-width", 0), 0, 16384);
    for (const Json& entry : json.value("recent", std::vector<Json>())) {
      auto files = (entry.is_array() ? entry : Json::array({entry})).get<std::vector<std::string>>();
      for (std::string& name : files) name = unescape_bytes(name);
      if (!files.empty()) preferences.recent.push_back(files);
    }
  } catch (const Json::exception& error) {
    throw Error(file.string() + ": " + error.what());
  }
  return preferences;
}

void save_preferences(const Preferences& preferences, const fs::path& file) {
  Json recent = Json::array();
  for (std::vector<std::string> files : preferences.recent) {
    for (std::string& name : files) name = escape_bytes(name);
    recent.push_back(files.size() == 1 ? Json(files[0]) : Json(files));
  }
  kFormat.write(file, {{"window-width", preferences.window.width},
                       {"window-height", preferences.window.height},
                       {"text-scale", preferences.text_scale},
                       {"panel-width", preferences.panel_width},
                       {"recent", recent}});
}

void load_or_set_aside(const fs::path& file, Notices& notices, const std::function<void()>& load) try {
  load();
} catch (const NewerFormat&) {
  throw;
} catch (const Error& damage) {
  std::string outcome = "The defaults are in use";
  if (InputFile(file).size() > 0) {
    const fs::path aside =
        next_free_name(file.parent_path() / fmt::format("damaged-{}", file.filename().string()));
    fs::rename(file, aside);
    outcome += ", and the file is kept as " + aside.string();
  } else {
    fs::remove(file);
  }
  notices.warn(fmt::format("{}. {}", damage.what(), outcome));
}

PreferenceStore::PreferenceStore(const fs::path& folder, Preferences& preferences, Notices& notices)
    : preferences_(preferences), notices_(notices) {
  const fs::path file = folder / "preferences.json";
  const auto load = [&] { preferences = last_attempt_ = stored_ = load_preferences(file); };
  if (!folder.empty() && notices.attempt([&] { load_or_set_aside(file, notices, load); }))
    file_ = fs::absolute(file);
}

bool PreferenceStore::is_in_unsaved_folder(const std::vector<std::string>& files) const {
  return fs::path(files[0]).parent_path() == (file_.parent_path() / kUnsavedFolder).lexically_normal();
}

void PreferenceStore::save() {
  if (file_.empty() || preferences_ == stored_) return;
  fs::create_directories(file_.parent_path());
  const FolderLock lock(file_.parent_path());
  Preferences merged = stored_;
  load_or_set_aside(file_, notices_, [&] { merged = load_preferences(file_); });
  if (preferences_.window != stored_.window) merged.window = preferences_.window;
  if (preferences_.text_scale != stored_.text_scale) merged.text_scale = preferences_.text_scale;
  if (preferences_.panel_width != stored_.panel_width) merged.panel_width = preferences_.panel_width;
  for (auto place = std::ssize(preferences_.recent) - 1; place >= 0; --place) {
    const std::vector<std::string>& files = preferences_.recent[place];
    const auto before = std::ranges::find(stored_.recent, files);
    if (before == stored_.recent.end() || before - stored_.recent.begin() > place) merged.remember(files);
  }
  // A draft's file is deleted once its text is saved under a name.
  std::erase_if(merged.recent,
                [&](const auto& files) { return is_in_unsaved_folder(files) && !fs::exists(files[0]); });
  save_preferences(merged, file_);
  preferences_ = last_attempt_ = stored_ = merged;
}

void PreferenceStore::update() try {
  if (last_attempt_ == preferences_) return;
  last_attempt_ = preferences_;
  save();
} catch (const std::exception&) {
  // The save when the window closes reports the failure.
}

std::vector<std::string> PreferenceStore::left_unsaved() const {
  std::vector<std::string> left;
  for (const std::vector<std::string>& files : preferences_.recent) {
    if (!is_in_unsaved_folder(files)) break;
    const auto has_same_ending = [&](const fs::path& other) {
      return other.extension() == fs::path(files[0]).extension();
    };
    if (std::error_code ignored; std::ranges::none_of(left, has_same_ending) && fs::exists(files[0], ignored))
      left.push_back(files[0]);
  }
  return left;
}

}  // namespace pixelrace
