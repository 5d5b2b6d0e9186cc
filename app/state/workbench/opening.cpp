// How the workbench opens files.
#include <algorithm>
#include <utility>

#include "app/io/folders.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/state/workbench/workbench.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {

void Workbench::start(const Scene& first, const std::vector<std::string>& files,
                      const std::optional<FileMismatch>& mismatch) {
  show_stored(with_saved_progress(first), mismatch);
  playing = files.empty();
  starting_ = pending_scene_.has_value();
  start_failed_ = mismatch && mismatch->is_missing;
  if (first.source.depth.empty() && can_reopen(first)) remember_when_loaded(files);
}

bool Workbench::can_reopen(const Scene& stored) const {
  return !stored.is_cloud() ||
         std::ranges::find_first_of(stored.source.inputs, temporary_files) == stored.source.inputs.end();
}

void Workbench::remember_when_loaded(const std::vector<std::string>& files) {
  pending_files_ = files;
  if (pending_scene_) return;
  preferences.remember(std::exchange(pending_files_, {}));
}

void Workbench::open(const std::vector<std::string>& inputs, const Source& options, const NamedUnits& units) {
  open_job_.start([=, open = scene](Progress& progress) {
    // An RGB-D pair cannot be reopened from one name.
    if (!options.depth.empty()) return Opened{open_inputs(inputs, true, progress), options, {}, units};
    FrameSources sources{.columns = options.columns};
    std::vector<std::string> others = inputs;
    take_camera_files(others, sources);
    if (others.empty() && open.is_cloud() && !open.source.inputs.empty())
      return with_frames_changed(open, sources, progress);
    if (others.empty()) others = inputs;
    Opened opened{open_inputs(others, false, progress), options, others, units};
    sources.clouds = opened.document.clouds;
    if (!sources.clouds.empty() && !opened.document.scene)
      opened.sequence = std::make_shared<Sequence>(find_frames(sources, progress, opened.warnings));
    return opened;
  });
}

std::string Workbench::mismatched_file() const {
  return mismatched_scene_.source.files().at(mismatched_file_);
}

void Workbench::locate(const std::string& file) {
  Scene next = mismatched_scene_;
  *next.source.file_slots().at(mismatched_file_) = file;
  start_failed_ = false;
  open_job_.start([=](Progress& progress) mutable {
    const std::optional<FileMismatch> mismatch = locate_files(next, fs::path(file).parent_path(), progress);
    return Opened{{.scene = next, .mismatch = mismatch}};
  });
}

void Workbench::finish_opening() {
  // Most documents open within this time, and so appear in the frame that asked for them.
  constexpr std::chrono::milliseconds kTimeout(10);
  try {
    if (std::optional<Opened> opened = open_job_.poll(kTimeout)) show_opened(std::move(*opened));
  } catch (const Cancelled&) {
    return;
  } catch (const std::exception& error) {
    notices.fail(error);
  }
}

void Workbench::show_opened(Opened opened) {
  Document& document = opened.document;
  opened_at_ = Clock::now();
  if (opened.adds) return append_inputs(document.clouds);
  for (const std::string& warning : opened.warnings) notices.warn(warning);
  if (opened.sequence != nullptr && document.clouds.empty()) return show_changed_frames(opened.sequence);
  const auto with_kernel = [&](Scene next) {
    if (!document.kernel) return next;
    mark_stored_kernel(document.kernel->text);
    document.kernel->task = task_of(document.kernel->text, next);
    open_kernel(next, *document.kernel);
    return next;
  };
  if (document.lesson) {
    start_lesson(std::move(*document.lesson));
  } else if (document.course) {
    start_course(std::move(*document.course));
  } else if (document.scene) {
    show_stored(with_kernel(*document.scene), document.mismatch);
    playing = false;
  } else if (document.kernel && document.clouds.empty() && is_a_program(document.kernel->text, scene)) {
    Scene next = level() != nullptr ? before_course_ : scene;
    mark_stored_kernel(document.kernel->text);
    open_program(next, *document.kernel);
    end_lesson();
    show(next);
  } else if (document.kernel && document.clouds.empty()) {
    show(with_kernel(scene));
  } else {
    // A scan should open correctly drawn, even if a racy depth test was chosen before.
    Scene next = scene_for(opened.options);
    next.depth_test = kAtomicTest;
    next.lab = {};
    next.units = opened.units;
    end_lesson();
    next = with_kernel(next);
    next.source.inputs = document.clouds;
    if (opened.sequence != nullptr) enter_sequence(opened.sequence, 0, next);
    validate(next);
    // Opening a file again reads it again: it may have changed.
    switch_when_ready(next, SceneChange::kReread);
  }
  if (!document.mismatch || !document.mismatch->is_missing) remember_when_loaded(opened.names);
}

void Workbench::show_stored(const Scene& stored, const std::optional<FileMismatch>& mismatch) {
  notices.withdraw(Notice::Offer::kLocate);
  if (mismatch) {
    mismatched_scene_ = stored;
    mismatched_file_ = mismatch->file;
    notices.post(mismatch->is_missing ? Notice::Kind::kError : Notice::Kind::kWarning, mismatch->message,
                 Notice::Offer::kLocate);
    if (mismatch->is_missing) return;
  }
  // The student store keeps only a level's latest text, so a level's text counts as stored only if it has a
  // file.
  if (stored.kernel.level.empty() || !stored.kernel.file.empty()) mark_stored(stored);
  const bool is_stale = stored.is_cloud() && !stored.fingerprints.empty() && model() != nullptr &&
                        stored.fingerprints != model()->cloud->fingerprints;
  switch_when_ready(stored, is_stale ? SceneChange::kReread : SceneChange::kNew);
}

void Workbench::add_layers(const std::vector<std::string>& inputs) {
  open_job_.start([=](Progress& progress) {
    return Opened{.document = {.clouds = with_folders_opened(inputs, progress)}, .adds = true};
  });
}

void Workbench::append_inputs(const std::vector<std::string>& files) {
  std::vector<std::string>& inputs = scene.source.inputs;
  std::set<fs::path> present;
  for (const std::string& input : inputs) present.insert(fs::weakly_canonical(input));
  const size_t before = inputs.size();
  for (const std::string& file : files) {
    if (present.insert(fs::weakly_canonical(file)).second) inputs.push_back(file);
  }
  if (inputs.size() == before) notices.info("That is open already");
  scene.fingerprints.clear();
}

}  // namespace pixelrace
