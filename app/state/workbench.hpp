#pragma once

#include <optional>
#include <set>

#include "app/scene/document.hpp"
#include "app/state/history.hpp"
#include "app/state/job.hpp"
#include "app/state/model_source.hpp"
#include "app/state/notices.hpp"
#include "app/state/preferences.hpp"
#include "app/state/student_store.hpp"

namespace pixelrace {

/// The application without its window: the scene, its cloud, and the loading that keeps the two in step.
/// Whatever fails is posted as a notice, and leaves the scene as it was.
class Workbench {
 public:
  /// Panels edit this freely. A change of source or colours is picked up by update().
  Scene scene;
  Notices notices;
  /// These go when the window does, so nothing that lasts should name them.
  std::vector<std::string> temporary_files;
  Preferences preferences;
  StudentStore student_store{notices, preferences};
  LoadResources resources;
  /// Time passes in an animated scene.
  bool playing = true;
  /// One run of a race stays on show.
  bool frozen = false;

  /// Null until the first cloud has begun to arrive.
  const ModelPtr& model() const { return loaded_.model; }
  const LoadedModel& loaded() const { return loaded_; }
  /// Gives the model once all its points are there, and waits for that. Any thread may call it.
  std::function<ModelPtr(Progress&)> complete_model_getter() const;

  /// `wanted`, with the source and the colours that the model has.
  Scene as_loaded(Scene wanted) const;

  /// Shows the scene of the command line, which named `files`.
  void start(const Scene& first, const std::vector<std::string>& files,
             const std::optional<FileMismatch>& mismatch = {});
  bool start_failed() const { return start_failed_; }

  /// Clouds, a kernel, a scene, a picture with a scene, a lesson or a course. `options` holds the columns or
  /// the RGB-D pair, and `units` are for the clouds.
  void open(const std::vector<std::string>& inputs, const Source& options = {}, const NamedUnits& units = {});
  /// Files or folders, beside those that are open.
  void add_layers(const std::vector<std::string>& inputs);
  /// The name of the file that the last notice offered to locate.
  std::string mismatched_file() const;
  /// Opens that scene again with `file` in its place. Its other files are looked for beside that one.
  void locate(const std::string& file);
  void open_demo(Demo demo);
  void switch_to(SceneKind kind);
  /// Switches to `next` as soon as its cloud is ready.
  void show(const Scene& next) { switch_when_ready(next, SceneChange::kNew); }

  /// Takes in a finished load, and starts one if the scene needs it.
  void update();
  /// Gives an edit of colours, filters or cuts a moment, so that the next frame can show it already.
  void catch_up();
  /// Takes back an edit that left the scene invalid. Call it between the panels and the drawing.
  void revert_if_invalid();
  /// Cancels all work. Returns whether it has ended.
  bool stop_work();
  /// Null unless something is loading.
  Progress* loading() { return open_job_.is_running() ? open_job_.progress() : load_job_.progress(); }

  /// Another scene is on its way.
  bool is_switching() const { return pending_scene_.has_value(); }

  /// The scene and the cloud have just been drawn, so they are safe to return to.
  void mark_drawn();
  /// Returns false if there is nothing else to return to.
  bool return_to_drawn();

  /// The cuts, measurements, viewpoints and kernel of `stored` are in a file.
  void mark_stored(const Scene& stored) {
    stored_annotations_.push_back(annotations_of(stored));
    mark_stored_kernel(stored.kernel.text);
  }
  void mark_stored_kernel(const std::string& text) { stored_kernels_.insert(text); }
  /// What held it has been written over, or soon may be.
  void unmark_stored_kernel(const std::string& text) { stored_kernels_.erase(text); }
  bool has_stored_kernel(const std::string& text) const { return stored_kernels_.contains(text); }
  /// False if the scene names one of the temporary files.
  bool can_reopen(const Scene& stored) const;
  /// Some would be lost with the window.
  bool has_unsaved_annotations(const Scene& annotated) const;
  /// The earlier scenes of which that is true, oldest first.
  std::vector<Scene> replaced_unsaved_scenes() const;

  /// Ends a gesture, for undo.
  void commit();
  /// Lets the scene follow the window, with no step for undo to take back.
  void forget_size();
  bool can_undo() const { return history_.can_undo() && !pending_scene_; }
  bool can_redo() const { return history_.can_redo() && !pending_scene_; }
  void undo();
  void redo();

  // These are in teaching.cpp.

  void start_lesson(Lesson lesson, size_t step = 0);
  /// The last one, where it was left; or else the built-in one.
  void resume_lesson();
  void go_to_step(size_t step);
  void end_lesson() { is_in_lesson_ = false; }
  /// Null unless one is under way.
  const Lesson* lesson() const { return is_in_lesson_ ? &lesson_ : nullptr; }
  size_t step() const { return step_; }
  bool shows_answer = false;

  /// Without a level, at the first that is not passed.
  void start_course(Course course, std::optional<size_t> level = {});
  /// The last one, or else the built-in one.
  void resume_course();
  void go_to_level(size_t index);
  const Course& course() const { return course_; }
  /// Null unless the scene is that of one.
  const Level* level() const;

 private:
  enum class SceneChange : uint8_t {
    kNew,
    /// New, and its files are read again even if they are loaded.
    kReread,
    /// From undo or redo.
    kUndoOrRedo
  };

  struct Opened {
    Document document;
    Source options;
    /// For the recent files.
    std::vector<std::string> names;
    NamedUnits units;
    /// Its clouds join those that are open.
    bool adds = false;
  };

  /// What a load that is on show goes back to if it fails.
  struct Fallback {
    /// None if the scene was already that of the load.
    std::optional<Scene> scene;
    LoadedModel loaded;
  };

  struct Annotations {
    std::array<Auto<3>, 4> places;
    Auto<4> profile;
    std::vector<Measurement> measurements;
    std::vector<Viewpoint> viewpoints;

    bool operator==(const Annotations&) const = default;
  };

  static Annotations annotations_of(const Scene& scene);
  /// A level's scene, with the text or the moves that the student left it with.
  Scene resumed(Scene level) const;
  void enter_level(size_t index);
  void finish_opening();
  void show_opened(Opened opened);
  void show_stored(const Scene& stored, const std::optional<FileMismatch>& mismatch);
  void switch_when_ready(const Scene& next, SceneChange change);
  void switch_now(const Scene& next);
  Scene scene_for(const Source& source) const;
  void start_loading(const Scene& wanted, const LoadedModel& previous);
  /// Cancels the job if it still runs, and forgets what waited for it.
  void end_loading();
  void show_preview();
  void finish_loading(std::chrono::milliseconds timeout = {});
  /// Errors, and the warnings about the cloud that is being replaced.
  void withdraw_stale_notices();
  void append_inputs(const std::vector<std::string>& files);
  void remember_when_loaded(const std::vector<std::string>& files);

  LoadedModel loaded_;
  LatestJob<Opened> open_job_;
  LatestJob<LoadedModel> load_job_;
  /// Of the job, and of the load that the model is from if that is not complete.
  std::shared_ptr<LoadPreview> preview_, shown_preview_;
  std::optional<Fallback> fallback_;
  /// The scene that takes over when the job ends, if it is not the present one.
  std::optional<Scene> pending_scene_;
  std::vector<std::string> pending_files_;

  Scene valid_scene_;
  /// What locate() works on.
  Scene mismatched_scene_;
  size_t mismatched_file_ = 0;
  std::vector<Annotations> stored_annotations_{Annotations()};
  std::set<std::string> stored_kernels_;
  /// Scenes that had unsaved marks when another took their place.
  std::vector<Scene> replaced_scenes_;
  std::optional<Scene> drawn_scene_;
  LoadedModel drawn_loaded_;
  History history_;
  Lesson lesson_;
  size_t step_ = 0;
  bool is_in_lesson_ = false;
  Course course_;
  std::optional<size_t> last_level_;
  /// What leaving the course goes back to.
  Scene before_course_;
  /// Errors from before the last opening are old news once that succeeds.
  std::chrono::steady_clock::time_point opened_at_;
  SceneChange change_ = SceneChange::kNew;
  bool starting_ = false, start_failed_ = false;
};

}  // namespace pixelrace
