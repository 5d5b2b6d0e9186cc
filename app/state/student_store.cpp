#include "app/state/student_store.hpp"

#include <fmt/format.h>

#include "app/io/files/folder_lock.hpp"
#include "app/scene/stored.hpp"

namespace pixelrace {
namespace {

/// Version 2 adds "step-code". Without it, the moves are of optimised code.
constexpr StoredFormat kProgressFormat{"pixelrace-progress", 2};
constexpr size_t kMaxBytes = 64 << 20;

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Error(fmt::format("{}: your work cannot be kept there: {}", folder.string(), error.message()));
}

}  // namespace

StudentStore::StoredProgress StudentStore::load(const fs::path& file) {
  StoredProgress progress;
  if (!fs::exists(file)) return progress;
  const std::string name = file.string();
  const Json json = kProgressFormat.read(file, kMaxBytes, {"invited", "levels"});
  try {
    for (const Json& level : list_at(json, "levels", name)) {
      check_keys(level, {"level", "passed", "hints", "moves", "step-code", "text"}, name);
      const auto* build = std::ranges::find(kBuildNames, text_at(level, "step-code", name, kBuildNames[0]));
      if (build == kBuildNames.end())
        refuse_value(level["step-code"], "step-code", "optimised or as-written", name);
      progress.levels[text_at(level, "level", name)] = {
          unescape_bytes(text_at(level, "text", name)), text_at(level, "moves", name),
          level.value("hints", size_t{0}), level.value("passed", false),
          static_cast<emu::Build>(build - kBuildNames.begin())};
    }
    for (const auto& level : progress.levels) parse_moves(level.second.moves);
    progress.declined_invitation = json.value("invited", false);
  } catch (const UsageError& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
  return progress;
}

void StudentStore::save(const StoredProgress& progress, const fs::path& file) {
  Json levels = Json::array();
  for (const auto& [level, entry] : progress.levels) {
    levels.push_back({{"level", level},
                      {"passed", entry.is_passed},
                      {"hints", entry.hints},
                      {"moves", entry.moves},
                      {"step-code", kBuildNames.at(static_cast<size_t>(entry.build))},
                      {"text", escape_bytes(entry.text)}});
  }
  kProgressFormat.write(file, {{"invited", progress.declined_invitation}, {"levels", levels}});
}

void StudentStore::set_folder(const fs::path& folder) {
  folder_ = folder;
  for (const DraftPtr& draft : unwritten_) draft->file.clear();
  try_flush();
}

fs::path StudentStore::unsaved_folder() const {
  if (folder_.empty()) throw Error("there is no home folder to keep unsaved work in");
  make_folder(folder_);
  make_folder(folder_ / kUnsavedFolder);
  return folder_ / kUnsavedFolder;
}

const StudentStore::Entry& StudentStore::of(const std::string& level) const {
  static const Entry kUntouched;
  const auto found = progress_.levels.find(level);
  return found == progress_.levels.end() ? kUntouched : found->second;
}

std::optional<size_t> StudentStore::first_open_level(const Course& course) const {
  for (size_t index = 0; index < course.levels.size(); ++index) {
    if (!of(course.levels[index].key()).is_passed) return index;
  }
  return std::nullopt;
}

void StudentStore::note_change() {
  has_changed_ = true;
  update();
}

void StudentStore::record_pass(const std::string& level) {
  if (!std::exchange(progress_.levels[level].is_passed, true)) note_change();
}

void StudentStore::record_hints(const std::string& level, size_t hints) {
  if (hints <= of(level).hints) return;
  progress_.levels[level].hints = hints;
  note_change();
}

void StudentStore::record_moves(const std::string& level, const std::string& moves, emu::Build build) {
  if (moves == of(level).moves) return;
  progress_.levels[level].moves = moves;
  progress_.levels[level].build = build;
  levels_with_new_moves_.insert(level);
  note_change();
}

void StudentStore::record_text(const std::string& level, const std::string& before, const std::string& text) {
  if (text == before) return;
  edits_.try_emplace(level, Edit{before});
  progress_.levels[level].text = text;
  note_change();
}

void StudentStore::note_declined_invitation() {
  progress_.declined_invitation = true;
  // A failure to store only this is not worth a retry, or a question when the window closes.
  const bool had_changed = std::exchange(has_changed_, true);
  try_flush();
  has_changed_ = has_changed_ && had_changed;
}

void StudentStore::set_draft(DraftPtr& draft, const std::string& text) {
  if (draft == nullptr) draft = std::make_shared<Draft>();
  if (draft->is_written && draft->text == text && !draft->is_copy) return;
  draft->text = text;
  draft->is_written = false;
  if (std::ranges::count(unwritten_, draft) == 0) unwritten_.push_back(draft);
}

void StudentStore::keep_draft(DraftPtr& draft, const std::string& text) {
  set_draft(draft, text);
  update();
}

void StudentStore::keep_copy(DraftPtr draft, const std::string& text) {
  if (draft == nullptr) draft = std::make_shared<Draft>();
  draft->is_copy = true;
  keep_draft(draft, text);
}

void StudentStore::drop_draft(DraftPtr& draft) {
  if (draft == nullptr) return;
  std::erase(unwritten_, draft);
  std::error_code ignored;
  fs::remove(std::exchange(draft, nullptr)->file, ignored);
}

void StudentStore::write(Draft& draft) {
  const fs::path folder = unsaved_folder();
  draft.file = write_text(draft.file.empty() ? Destination(folder / "kernel.cu", IfTaken::kNextNumber)
                                             : Destination(draft.file, IfTaken::kReplace),
                          draft.text);
  draft.is_written = true;
  preferences_.remember(draft.file);
  if (draft.is_copy) notices_.info("The text that was replaced is kept as " + draft.file.string());
}

void StudentStore::merge_with_file() {
  if (folder_.empty() && has_changed_)
    throw Error("there is no home folder to keep the course's progress in");
  if (folder_.empty()) return;
  if (has_changed_) make_folder(folder_);
  const FolderLock lock(folder_);
  const fs::path file = folder_ / "progress.json";
  StoredProgress merged;
  load_or_set_aside(file, notices_, [&] { merged = load(file); });
  merged.declined_invitation = merged.declined_invitation || progress_.declined_invitation;
  for (const auto& [level, mine] : progress_.levels) {
    Entry& entry = merged.levels.try_emplace(level, mine).first->second;
    entry.is_passed = entry.is_passed || mine.is_passed;
    entry.hints = std::max(entry.hints, mine.hints);
    if (levels_with_new_moves_.contains(level))
      std::tie(entry.moves, entry.build) = std::tie(mine.moves, mine.build);
    const auto edit = edits_.find(level);
    if (edit == edits_.end()) continue;
    if (!entry.text.empty() && entry.text != edit->second.before && entry.text != mine.text) {
      Draft theirs{.text = entry.text};
      write(theirs);
      edit->second.before = entry.text;
      notices_.warn("Another window had changed this level too. Its text is kept as " + theirs.file.string());
    }
    entry.text = mine.text;
  }
  if (has_changed_) save(merged, file);
  progress_ = std::move(merged);
  has_changed_ = false;
  levels_with_new_moves_.clear();
  for (auto& edit : std::exchange(edits_, {})) drop_draft(edit.second.draft);
}

bool StudentStore::is_flushed() const { return !has_changed_ && unwritten_.empty(); }

void StudentStore::flush() {
  std::exception_ptr failure;
  try {
    merge_with_file();
  } catch (const std::exception&) {
    failure = std::current_exception();
    for (auto& [level, edit] : edits_) {
      if (!of(level).text.empty()) set_draft(edit.draft, of(level).text);
    }
  }
  while (!unwritten_.empty()) {
    write(*unwritten_.front());
    unwritten_.erase(unwritten_.begin());
  }
  if (failure) std::rethrow_exception(failure);
}

void StudentStore::try_flush() try {
  flush();
  if (failure_) notices_.withdraw(*std::exchange(failure_, {}));
} catch (const std::exception& error) {
  retry_at_ = Clock::now() + std::chrono::seconds(1);
  const std::string message = message_of(error);
  if (std::exchange(failure_, message) != message) notices_.fail(error);
}

void StudentStore::update() {
  if (!is_flushed() && Clock::now() >= retry_at_) try_flush();
}

}  // namespace pixelrace
