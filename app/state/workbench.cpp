#include "app/state/workbench.hpp"
#include <utility>

namespace pixelrace {

/// What belongs to the old cloud goes; the rest of the look stays.
Scene Workbench::scene_for(const Source& source) const {
  Scene next = scene;
  next.kind = SceneKind::kCloud;
  next.source = source;
  next.size = {};
  next.camera = {};
  next.viewpoints.clear();
  next.colouring = {.map = scene.colouring.map};
  next.look.clip_min = next.look.clip_max = {};
  next.look.world_size = {};
  next.presentation = {};
  next.lab.inspect = {};
  return next;
}

void Workbench::start(const Scene& first, const std::vector<std::string>& files) {
  show(first);
  playing = files.empty();
  starting_ = arriving_.has_value();
  if (first.source.depth.empty()) remember_on_arrival(files);
}

void Workbench::remember_on_arrival(const std::vector<std::string>& files) {
  arriving_files_ = files;
  if (arriving_) return;
  for (const std::string& file : std::exchange(arriving_files_, {})) preferences.remember(file);
}

void Workbench::open(const std::vector<std::string>& inputs, const Source& options) {
  notices.attempt([&] {
    Document document = open_inputs(inputs, !options.depth.empty());
    if (document.lesson) {
      start_lesson(std::move(*document.lesson));
    } else {
      Scene next = document.scene ? *document.scene : scene_for(options);
      if (!document.clouds.empty()) next.source.inputs = document.clouds;
      if (document.scene) {
        show(next);
        playing = false;
      } else {
        // Opening a file again reads it again: it may have changed.
        start_loading(next, {});
        arriving_ = next;
        frozen = false;
      }
    }
    // An RGB-D pair cannot be reopened from one name.
    remember_on_arrival(options.depth.empty() ? inputs : std::vector<std::string>());
  });
}

void Workbench::open_demo(Demo demo) { show(scene_for({.demo = demo})); }

/// A small canvas or a magnifier that suited one scene would only puzzle in the next.
void Workbench::switch_to(SceneKind kind) {
  if (kind == scene.kind) return;
  scene.kind = kind;
  scene.size = scene.presentation.magnify_at = {};
  scene.presentation.magnify = 1;
  frozen = false;
}

void Workbench::show(const Scene& next) {
  frozen = false;
  end_loading();
  if (!next.is_cloud() || loaded_.serves(next)) {
    scene = next;
  } else {
    start_loading(next, loaded_);
    arriving_ = next;
  }
}

void Workbench::start_loading(const Scene& wanted, const Loaded& previous) {
  job_.emplace([wanted, previous](Progress& progress) { return load_model(wanted, previous, progress); });
}

void Workbench::end_loading() {
  job_.reset();
  arriving_.reset();
  arriving_files_.clear();
}

void Workbench::finish_loading() {
  try {
    Loaded result = job_->take();
    if (result.whole != loaded_.whole) {
      for (const std::string& warning : result.whole->warnings) notices.warn(warning);
      if (!result.model->paint.note.empty()) notices.info(result.model->paint.note);
    }
    loaded_ = std::move(result);
    if (arriving_) scene = *arriving_;
    for (const std::string& file : arriving_files_) preferences.remember(file);
  } catch (const std::exception& error) {
    const bool cancelled = dynamic_cast<const Cancelled*>(&error) != nullptr;
    if (!cancelled) notices.fail(error);
    start_failed_ = start_failed_ || (starting_ && !cancelled);
    // Back to what is loaded, or update() would only try again.
    if (!arriving_) {
      const bool was_default = scene.source == Source() && PaintRequest(scene) == PaintRequest();
      const PaintRequest request = model() ? model()->request : PaintRequest();
      scene.source = loaded_.source;
      scene.colouring = request.colouring;
      scene.camera.up_axis = request.up_axis;
      if (!model()) scene.camera = {};
      if (!model() && was_default) scene.kind = SceneKind::kRipple;
    }
  }
  end_loading();
  starting_ = false;
}

void Workbench::update() {
  if (job_ && job_->is_done()) finish_loading();
  if (!job_ && scene.is_cloud() && !loaded_.serves(scene)) start_loading(scene, loaded_);
}

void Workbench::mark_drawn() {
  if (scene.is_cloud() && !loaded_.serves(scene)) return;
  drawn_scene_ = scene;
  if (drawn_loaded_.model != loaded_.model) drawn_loaded_ = loaded_;
}

bool Workbench::return_to_drawn() {
  if (scene == drawn_scene_ && model() == drawn_loaded_.model) return false;
  end_loading();
  scene = drawn_scene_;
  loaded_ = drawn_loaded_;
  return true;
}

void Workbench::commit() {
  if (!job_) history_.commit(scene);
}

void Workbench::undo() {
  commit();
  if (can_undo()) show(history_.undo());
}

void Workbench::redo() {
  commit();
  if (can_redo()) show(history_.redo());
}

void Workbench::start_lesson(Lesson lesson, size_t step) {
  lesson_ = std::move(lesson);
  go_to_step(step);
}

void Workbench::go_to_step(size_t step) {
  if (!lesson_ || step >= lesson_->steps.size()) return;
  step_ = step;
  show(lesson_->steps[step].scene);
}

}  // namespace pixelrace
