#include "app/scene/locating.hpp"

#include "app/io/files/input_file.hpp"
#include "app/io/folders.hpp"
#include "app/loading/frames/sequence.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// From worst to best.
enum class Match { kMissing, kAnotherFile, kUnknown, kSame };

Match match_of(const fs::path& file, const std::string& fingerprint) {
  if (std::error_code ignored; !fs::exists(file, ignored)) return Match::kMissing;
  if (fingerprint.empty()) return Match::kUnknown;
  try {
    return InputFile(file).fingerprint() == fingerprint ? Match::kSame : Match::kAnotherFile;
  } catch (const Error&) {
    return Match::kUnknown;  // loading it will say what is wrong
  }
}

std::string fingerprint_at(const Scene& scene, size_t file) {
  return file < scene.fingerprints.size() ? scene.fingerprints[file] : "";
}

std::optional<FileMismatch> locate_file(std::string& path, const std::string& fingerprint,
                                        const fs::path& folder, Paths paths) {
  const Match as_stated = match_of(path, fingerprint);
  if (as_stated >= Match::kUnknown) return std::nullopt;
  const std::string beside = folder / fs::path(path).filename();
  const Match nearby = match_of(beside, fingerprint);
  if (nearby < Match::kUnknown) {
    const bool is_gone = as_stated == Match::kMissing;
    return FileMismatch{
        .is_missing = is_gone || paths == Paths::kBaseNames,
        .message = path + (is_gone ? " is missing" : " is not the file that this scene was saved with")};
  }
  const std::string stated = std::exchange(path, beside);
  if (nearby == Match::kSame) return std::nullopt;
  return FileMismatch{
      .message = fmt::format(
          "{} is missing, so {} is taken, which may not be the file that this scene was saved with", stated,
          beside)};
}

/// The frame that was stored needs none of the others, so it opens even if they are gone.
void list_stored_frames(Scene& scene, Progress& progress) try {
  if (scene.sequence == nullptr || !scene.sequence->frames.empty()) return;
  Sequence listed = list_frames(scene.sequence->sources, progress);
  scene.frame = std::min(scene.frame, listed.frames.size() - 1);
  scene.sequence = std::make_shared<Sequence>(std::move(listed));
} catch (const Error&) {
  return;
}

}  // namespace

bool has_its_files(const Scene& scene) {
  const std::vector<std::string> files = scene.source.files();
  for (size_t file = 0; file < files.size(); ++file) {
    if (match_of(files[file], fingerprint_at(scene, file)) < Match::kUnknown) return false;
  }
  return true;
}

std::optional<FileMismatch> locate_files(Scene& scene, const fs::path& folder, Progress& progress,
                                         Paths paths) {
  // Only a scene that was written by hand names a folder.
  std::vector<std::string>& inputs = scene.source.inputs;
  if (std::exchange(inputs, with_folders_opened(inputs, progress)) != inputs) scene.fingerprints.clear();
  list_stored_frames(scene, progress);
  const std::vector<std::string*> files = scene.source.file_slots();
  std::optional<FileMismatch> first;
  size_t count = 0;
  progress.begin("Finding files", files.size());
  for (size_t file = 0; file < files.size(); ++file) {
    progress.advance(1);
    auto mismatch = locate_file(*files[file], fingerprint_at(scene, file), folder, paths);
    if (!mismatch) continue;
    ++count;
    mismatch->file = file;
    if (!first || (mismatch->is_missing && !first->is_missing)) first = mismatch;
  }
  if (first && count > 1) first->message += fmt::format(", and {} more of its files are in doubt", count - 1);
  return scene.is_cloud() ? first : std::nullopt;
}

}  // namespace pixelrace
