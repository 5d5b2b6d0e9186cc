#pragma once

#include <optional>

#include "app/scene/document.hpp"
#include "app/state/history.hpp"
#include "app/state/job.hpp"
#include "app/state/model_source.hpp"
#include "app/state/notices.hpp"
#include "app/state/preferences.hpp"

namespace pixelrace {

/// The application without its window: the scene, its cloud, and the loading that keeps the two in step.
/// Whatever fails is posted as a notice, and leaves the scene as it was.
class Workbench {
 public:
  /// Panels edit this freely. A change of source or colours is picked up by update().
  Scene scene;
  Notices notices;
  Preferences preferences;
  /// Time passes in an animated scene.
  bool playing = true;
  /// One run of a race stays on show.
  bool frozen = false;

  /// Null until the first cloud has loaded.
  const ModelPtr& model() const { return loaded_.model; }
  const Loaded& loaded() const { return loaded_; }

  /// Shows the scene of the command line, which named `files`.
  void start(const Scene& first, const std::vector<std::string>& files);
  bool start_failed() const { return start_failed_; }

  /// Clouds, a scene, a picture with a scene, or a lesson. `options` holds the columns or the RGB-D pair.
  void open(const std::vector<std::string>& inputs, const Source& options = {});
  void open_demo(Demo demo);
  void switch_to(SceneKind kind);
  /// Switches to `next` as soon as its cloud is ready.
  void show(const Scene& next);

  /// Takes in a finished load, and starts one if the scene needs it.
  void update();
  /// Null unless something is loading.
  Progress* loading() { return job_ ? &job_->progress() : nullptr; }

  /// Another scene is on its way.
  bool is_switching() const { return arriving_.has_value(); }

  /// The scene and the cloud have just been drawn, so they are safe to return to.
  void mark_drawn();
  /// Returns false if there is nothing else to return to.
  bool return_to_drawn();

  /// Ends a gesture, for undo.
  void commit();
  bool can_undo() const { return history_.can_undo() && !arriving_; }
  bool can_redo() const { return history_.can_redo() && !arriving_; }
  void undo();
  void redo();

  void start_lesson(Lesson lesson, size_t step = 0);
  void go_to_step(size_t step);
  void end_lesson() { lesson_.reset(); }
  const std::optional<Lesson>& lesson() const { return lesson_; }
  size_t step() const { return step_; }

 private:
  Scene scene_for(const Source& source) const;
  void start_loading(const Scene& wanted, const Loaded& previous);
  /// Cancels the job if it still runs, and forgets what waited for it.
  void end_loading();
  void finish_loading();
  void remember_on_arrival(const std::vector<std::string>& files);

  Loaded loaded_;
  std::optional<Job<Loaded>> job_;
  /// The scene that takes over when the job ends, if it is not the present one.
  std::optional<Scene> arriving_;
  std::vector<std::string> arriving_files_;

  Scene drawn_scene_;
  Loaded drawn_loaded_;
  History history_;
  std::optional<Lesson> lesson_;
  size_t step_ = 0;
  bool starting_ = false, start_failed_ = false;
};

}  // namespace pixelrace
