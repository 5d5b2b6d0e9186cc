#include "app/state/logbook.hpp"

#include <fmt/format.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "app/scene/scene_file.hpp"
#include "app/state/preferences.hpp"
#include "cuda/ptx/threads/moves.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

constexpr const char* kProgressFormat = "pixelrace-progress";
constexpr int kProgressVersion = 1;
constexpr size_t kMaxBytes = 64 << 20;

}  // namespace

fs::path progress_file() {
  fs::path file = preferences_file();
  return file.empty() ? file : file.replace_filename("progress.json");
}

void Logbook::load(const fs::path& file) {
  if (file.empty() || !fs::exists(file)) return;
  const std::string name = file.string();
  const Json json = parse_json(InputFile(file).read_text(kMaxBytes), name);
  check_format(json, kProgressFormat, kProgressVersion, name);
  check_keys(json, {"format", "version", "invited", "levels"}, name);
  std::map<std::string, Entry> entries;
  try {
    for (const Json& level : list_at(json, "levels", name)) {
      check_keys(level, {"level", "passed", "hints", "moves", "text"}, name);
      entries[text_at(level, "level", name)] = {
          unescape_bytes(text_at(level, "text", name)), text_at(level, "moves", name),
          level.value("hints", size_t{0}), level.value("passed", false)};
    }
    for (const auto& entry : entries) ptx::parse_moves(entry.second.moves);
    was_invited_ = json.value("invited", false);
  } catch (const UsageError& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
  entries_ = std::move(entries);
}

void Logbook::save(const fs::path& file) const {
  if (file.empty()) return;
  Json levels = Json::array();
  for (const auto& [level, entry] : entries_) {
    levels.push_back({{"level", level},
                      {"passed", entry.is_passed},
                      {"hints", entry.hints},
                      {"moves", entry.moves},
                      {"text", escape_bytes(entry.text)}});
  }
  const Json json{{"format", kProgressFormat},
                  {"version", kProgressVersion},
                  {"invited", was_invited_},
                  {"levels", levels}};
  fs::create_directories(fs::absolute(file).parent_path());
  write_text(file, json.dump(2) + '\n');
}

void Logbook::keep_in(const fs::path& file, Notices& notices) {
  if (load_or_set_aside(
          file, notices, [&] { load(file); }, [&] { save(file); }))
    file_ = file;
}

const Logbook::Entry& Logbook::of(const std::string& level) const {
  static const Entry kUntouched;
  const auto found = entries_.find(level);
  return found == entries_.end() ? kUntouched : found->second;
}

std::optional<size_t> Logbook::first_open_level(const Course& course) const {
  for (size_t index = 0; index < course.levels.size(); ++index) {
    if (!of(course.levels[index].key()).is_passed) return index;
  }
  return std::nullopt;
}

void Logbook::change(const std::string& level, const std::function<void(Entry&)>& edit) {
  Entry changed = of(level);
  edit(changed);
  if (changed == of(level)) return;
  try {
    load(file_);
    edit(entries_[level]);
    save(file_);
  } catch (const std::exception&) {
    entries_[level] = changed;
    file_.clear();
    throw;
  }
}

void Logbook::note_invitation() {
  load(file_);
  was_invited_ = true;
  save(file_);
}

}  // namespace pixelrace
