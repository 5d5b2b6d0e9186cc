#include "app/state/workbench/workbench.hpp"
#include <algorithm>
#include <utility>

#include "render/scene/edits.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {

/// Resets the settings that belong to the old cloud, and keeps the rest of the look.
Scene Workbench::scene_for(const Source& source) const {
  Scene next = level() != nullptr ? before_course_ : scene;
  leave_program(next);
  next.kind = SceneKind::kCloud;
  next.source = source;
  next.fingerprints.clear();
  next.sequence = nullptr;
  next.frame = 0;
  next.size = {};
  next.camera = {};
  next.viewpoints.clear();
  next.colouring = {.map = scene.colouring.map};
  next.filtering = {};
  next.clip = {};
  next.profile = {};
  next.units = {};
  next.look.world_size = {};
  next.presentation = {};
  next.lab.inspect = {};
  next.lab.run = {};
  return next;
}

void Workbench::open_demo(Demo demo) { show(scene_for({.demo = demo})); }

/// The canvas size and the magnifier are reset, since they would only puzzle the user in another kind of
/// scene.
void Workbench::switch_to(SceneKind kind) {
  Scene next = level() != nullptr ? before_course_ : scene;
  if (kind != next.kind) {
    leave_program(next);
    next.kind = kind;
    next.size = next.presentation.magnify_at = {};
    next.presentation.magnify = 1;
    frozen = false;
  }
  if (level() != nullptr) return show(next);
  scene = next;
}

void Workbench::switch_when_ready(const Scene& next, SceneChange change) {
  if (!notices.attempt([&] { validate(next); })) return;
  open_job_.cancel();
  change_ = change;
  const bool shows_partial_cloud = preview_ != nullptr && preview_ == shown_preview_;
  if (shows_partial_cloud && change != SceneChange::kReread && next.source == preview_->source)
    return switch_now(next);
  end_loading();
  const LoadedModel reusable = change == SceneChange::kReread ? LoadedModel() : loaded_;
  if (!next.is_cloud() || reusable.serves(next)) {
    notices.withdraw_errors(opened_at_);
    return switch_now(next);
  }
  start_loading(next, reusable);
  pending_scene_ = next;
}

void Workbench::switch_now(const Scene& next) {
  const bool is_undo_or_redo = change_ == SceneChange::kUndoOrRedo;
  if (!is_undo_or_redo && has_unsaved_annotations(scene)) {
    history_.commit(scene);  // The annotations may have been made during the load.
    std::erase_if(replaced_scenes_,
                  [&](const Scene& earlier) { return annotations_of(earlier) == annotations_of(scene); });
    replaced_scenes_.push_back(scene);
    if (model() != nullptr) replaced_scenes_.back().fingerprints = model()->cloud->fingerprints;
  }
  // Freezing is not a step in the history, so undo leaves it alone.
  const bool stays_frozen = is_undo_or_redo && frozen && !scene.lab.run.given;
  if (next.source.inputs != scene.source.inputs) calibrated_camera_.reset();
  stop_frames();
  scene = next;
  frozen = scene.is_cloud() && (stays_frozen || scene.lab.run.given);
}

void Workbench::revert_if_invalid() {
  if (!frozen) scene.lab.run = {};
  if (scene == valid_scene_) return;
  if (notices.attempt([&] { validate(scene); })) {
    valid_scene_ = scene;
  } else {
    scene = valid_scene_;
  }
}

bool Workbench::stop_work() {
  open_job_.cancel();
  end_loading();
  frame_job_.cancel();
  return frame_job_.all_ended() && open_job_.all_ended() && load_job_.all_ended();
}

Workbench::Annotations Workbench::annotations_of(const Scene& scene) {
  const Presentation& shown = scene.presentation;
  return {{scene.clip.min, scene.clip.max, shown.measure_from, shown.measure_to},
          scene.profile.line,
          shown.measurements,
          scene.viewpoints,
          scene.camera.nudge};
}

bool Workbench::has_unsaved_annotations(const Scene& annotated) const {
  const Annotations own = annotations_of(annotated);
  return std::ranges::none_of(stored_annotations_, [&](Annotations stored) {
    if (stored_nudges_.contains(own.nudge)) stored.nudge = own.nudge;
    return stored == own;
  });
}

std::vector<Scene> Workbench::replaced_unsaved_scenes() const {
  std::vector<Scene> scenes = replaced_scenes_;
  std::erase_if(scenes, [&](const Scene& earlier) {
    return !has_unsaved_annotations(earlier) || annotations_of(earlier) == annotations_of(scene);
  });
  return scenes;
}

Scene Workbench::as_loaded(Scene wanted) const {
  wanted.source = loaded_.source;
  (model() ? model()->request : ModelRequest()).impose_on(wanted);
  return wanted;
}

void Workbench::start_loading(const Scene& wanted, const LoadedModel& previous) {
  preview_ = std::make_shared<LoadPreview>(wanted);
  load_job_.start([wanted, previous, resources = resources, preview = preview_](Progress& progress) {
    return load_model(wanted, previous, resources, progress, preview.get());
  });
}

std::function<ModelPtr(Progress&)> Workbench::complete_model_getter() const {
  return [shown = model(), preview = shown_preview_](Progress& progress) {
    return shown == nullptr || shown->cloud->is_complete ? shown
                                                         : preview->wait_for_complete(*shown, progress);
  };
}

void Workbench::end_loading() {
  load_job_.cancel();
  preview_ = nullptr;
  pending_scene_.reset();
  pending_files_.clear();
}

void Workbench::show_preview() {
  const ModelPtr latest = preview_ != nullptr ? preview_->latest() : nullptr;
  if (latest == nullptr) return;
  if (!fallback_) fallback_ = {pending_scene_ ? std::optional(scene) : std::nullopt, loaded_};
  if (pending_scene_) switch_now(*pending_scene_);
  pending_scene_.reset();
  loaded_ = {preview_->source, latest};
  shown_preview_ = preview_;
  if (scene.source == preview_->source) preview_->set_request(ModelRequest(scene));
}

void Workbench::withdraw_stale_notices() {
  notices.withdraw_errors(opened_at_);
  const ModelPtr& old = fallback_ ? fallback_->loaded.model : model();
  if (old == nullptr) return;
  for (const std::string& warning : old->cloud->warnings) notices.withdraw(warning);
}

void Workbench::finish_loading(std::chrono::milliseconds timeout) {
  try {
    std::optional<LoadedModel> finished = load_job_.poll(timeout);
    if (!finished) return show_preview();
    LoadedModel& result = *finished;
    if (model() == nullptr || result.model->cloud != model()->cloud) {
      withdraw_stale_notices();
      for (const std::string& warning : result.model->cloud->warnings) notices.warn(warning);
      if (!result.model->paint.note.empty() && !pending_scene_.value_or(scene).colours_by_depth())
        notices.info(result.model->paint.note);
    }
    if (pending_scene_) switch_now(*pending_scene_);
    loaded_ = std::move(result);
    preferences.remember(pending_files_);
  } catch (const std::exception& error) {
    const bool cancelled = dynamic_cast<const Cancelled*>(&error) != nullptr;
    if (!cancelled) notices.fail(error);
    start_failed_ = start_failed_ || (starting_ && !cancelled);
    const bool restores_scene = fallback_ && fallback_->scene;
    if (restores_scene) switch_now(*fallback_->scene);
    if (fallback_) loaded_ = fallback_->loaded;
    // The scene must go back to what is loaded, or update() would start the same load again.
    if (!restores_scene && (!pending_scene_ || fallback_)) {
      const bool was_default = scene.source == Source() && ModelRequest(scene) == ModelRequest();
      scene = as_loaded(scene);
      if (!model()) scene.camera = {};
      if (!model() && was_default) scene.kind = SceneKind::kRipple;
    }
  }
  end_loading();
  fallback_.reset();
  shown_preview_ = nullptr;
  starting_ = false;
}

void Workbench::update() {
  student_store.update();
  finish_opening();
  finish_loading();
  update_frames();
  if (!load_job_.is_running() && scene.is_cloud() && !loaded_.serves(scene)) start_loading(scene, loaded_);
}

void Workbench::wait_briefly_for_model() {
  const bool is_of_same_files = loaded_.is_complete() && loaded_.source == scene.source;
  if (load_job_.is_running() || !scene.is_cloud() || !is_of_same_files || loaded_.serves(scene)) return;
  start_loading(scene, loaded_);
  finish_loading(std::chrono::milliseconds(20));
}

void Workbench::mark_drawn() {
  if (scene.is_cloud() && !loaded_.serves(scene)) return;
  drawn_scene_ = scene;
  if (drawn_loaded_.model != loaded_.model && !fallback_) drawn_loaded_ = loaded_;
}

bool Workbench::return_to_drawn() {
  if (!drawn_scene_ || (scene == drawn_scene_ && model() == drawn_loaded_.model)) return false;
  open_job_.cancel();
  end_loading();
  Scene drawn = *drawn_scene_;
  if (drawn.source == scene.source) {  // These settings cannot have made the frame fail.
    drawn.presentation = scene.presentation;
    drawn.viewpoints = scene.viewpoints;
  }
  scene = drawn;
  loaded_ = drawn_loaded_;
  fallback_.reset();
  shown_preview_ = nullptr;
  return true;
}

void Workbench::commit() {
  if (!load_job_.is_running() && !is_between_frames()) history_.commit(scene);
}

void Workbench::forget_size() {
  Scene fitted = scene;
  fitted.size = {};
  history_.amend(scene, fitted);
  scene = fitted;
}

void Workbench::undo() {
  if (!pending_scene_) history_.commit(scene);
  if (can_undo()) switch_when_ready(history_.undo(), SceneChange::kUndoOrRedo);
}

void Workbench::redo() {
  if (!pending_scene_) history_.commit(scene);
  if (can_redo()) switch_when_ready(history_.redo(), SceneChange::kUndoOrRedo);
}

}  // namespace pixelrace
