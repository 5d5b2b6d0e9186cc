#pragma once

#include <optional>
#include <set>

#include "app/loading/frames/sequence.hpp"
#include "app/scene/document.hpp"
#include "app/state/history.hpp"
#include "app/state/job.hpp"
#include "app/state/model_source.hpp"
#include "app/state/notices.hpp"
#include "app/state/preferences.hpp"
#include "app/state/student_store.hpp"

namespace pixelrace {

/// The workbench is the application without its window. It holds the scene, and loads the cloud that the
/// scene names. A failure becomes a notice, and leaves the scene as it was.
class Workbench {
 public:
  /// Panels edit this freely. A change of source or colours is picked up by update().
  Scene scene;
  Notices notices;
  /// These files are deleted when the window closes, so no saved scene or recent entry may name them.
  std::vector<std::string> temporary_files;
  Preferences preferences;
  StudentStore student_store{notices, preferences};
  LoadResources resources;
  /// An animated scene's time advances while this is set.
  bool playing = true;
  /// A race is not run again while this is set.
  bool frozen = false;

  /// The model is null until the first cloud's first points have loaded.
  const ModelPtr& model() const { return loaded_.model; }
  const LoadedModel& loaded() const { return loaded_; }
  /// Returns a function that waits until the model has all its points, and returns it. Any thread may call
  /// that.
  std::function<ModelPtr(Progress&)> complete_model_getter() const;

  /// Returns `wanted` with the source, the colours and the filters of the loaded model.
  Scene as_loaded(Scene wanted) const;

  /// Shows the scene of the command line, which named `files`.
  void start(const Scene& first, const std::vector<std::string>& files,
             const std::optional<FileMismatch>& mismatch = {});
  bool start_failed() const { return start_failed_; }

  /// Opens clouds, a kernel, a scene, a picture with a scene, a lesson or a course. `options` holds the
  /// columns or the RGB-D pair, and `units` are for the clouds.
  void open(const std::vector<std::string>& inputs, const Source& options = {}, const NamedUnits& units = {});
  /// Adds files or folders to those that are open.
  void add_layers(const std::vector<std::string>& inputs);
  /// Returns the missing or changed file that the last notice offered to locate.
  std::string mismatched_file() const;
  /// Opens that scene again with `file` in its place. Its other files are looked for beside that one.
  void locate(const std::string& file);
  void open_demo(Demo demo);
  void switch_to(SceneKind kind);
  /// Switches to `next` as soon as its cloud is ready.
  void show(const Scene& next) { switch_when_ready(next, SceneChange::kNew); }

  /// Collects a finished load, and starts one if the scene needs it.
  void update();
  /// Waits briefly for new colours, filters or cuts to be applied, so that the next frame can show them.
  void wait_briefly_for_model();
  /// Reverts an edit that left the scene invalid. Call it between the panels and the drawing.
  void revert_if_invalid();
  /// Cancels all work. Returns whether it has ended.
  bool stop_work();
  /// Returns null unless something is loading.
  Progress* loading() { return open_job_.is_running() ? open_job_.progress() : load_job_.progress(); }

  /// Returns whether another scene is waiting for its cloud to load.
  bool is_switching() const { return pending_scene_.has_value(); }

  /// The scene and the cloud have just been drawn, so they are safe to return to.
  void mark_drawn();
  /// Goes back to the last scene that was drawn. Returns false if that is the present one, or there is none.
  bool return_to_drawn();

  /// Records that the annotations and the kernel of `stored` are saved in a file.
  void mark_stored(const Scene& stored) {
    stored_annotations_.push_back(annotations_of(stored));
    mark_stored_kernel(stored.kernel.text);
  }
  void mark_stored_kernel(const std::string& text) { stored_kernels_.insert(text); }
  /// Call this when the file that held `text` has been overwritten, or soon may be.
  void unmark_stored_kernel(const std::string& text) { stored_kernels_.erase(text); }
  bool has_stored_kernel(const std::string& text) const { return stored_kernels_.contains(text); }
  /// Returns false if the scene names one of the temporary files.
  bool can_reopen(const Scene& stored) const;
  /// Returns whether the scene has cuts, measurements or viewpoints that no file holds, and that closing the
  /// window would therefore lose.
  bool has_unsaved_annotations(const Scene& annotated) const;
  /// Returns the scenes that were replaced while they had unsaved annotations, oldest first.
  std::vector<Scene> replaced_unsaved_scenes() const;

  /// Makes the scene a step for undo. Call it when a gesture ends.
  void commit();
  /// Clears the scene's own size, so that it follows the window. This is not a step for undo.
  void forget_size();
  bool can_undo() const { return history_.can_undo() && !pending_scene_; }
  bool can_redo() const { return history_.can_redo() && !pending_scene_; }
  void undo();
  void redo();

  // These are in playback.cpp.

  size_t frame_count() const { return frame_count_of(scene); }
  bool has_cloud_in_each_frame() const { return frame_count() > 0 && scene.sequence->has_clouds(); }
  /// The scene moves to the frame once that has loaded.
  void go_to_frame(size_t index);
  size_t wanted_frame() const { return wanted_frame_.value_or(scene.frame); }
  void play_or_pause();
  bool plays_frames() const { return next_frame_at_.has_value(); }
  bool is_between_frames() const { return plays_frames() || wanted_frame_; }
  /// Pairs the open clouds again, with whatever `changes` has in place of what they had.
  void change_frames(const FrameSources& changes);
  /// Returns whether the view has left a calibrated camera, which it can go back to.
  bool has_left_camera() const;
  void return_to_camera();
  /// Records that a calibration with this scene's nudge is saved in a file.
  void mark_stored_nudge() { stored_nudges_.insert(scene.camera.nudge); }

  // These are in teaching.cpp.

  void start_lesson(Lesson lesson, size_t step = 0);
  /// Resumes the last lesson where it was left, or else starts the built-in one.
  void resume_lesson();
  void go_to_step(size_t step);
  void end_lesson() { is_in_lesson_ = false; }
  /// Returns null unless a lesson is under way.
  const Lesson* lesson() const { return is_in_lesson_ ? &lesson_ : nullptr; }
  size_t step() const { return step_; }
  bool shows_answer = false;

  /// Without a level, the course starts at the first that is not passed.
  void start_course(Course course, std::optional<size_t> level = {});
  /// Resumes the last course, or else the built-in one.
  void resume_course();
  void go_to_level(size_t index);
  const Course& course() const { return course_; }
  /// Returns null unless the scene belongs to a level of the course.
  const Level* level() const;

 private:
  enum class SceneChange : uint8_t {
    kNew,
    /// The scene is new, and its files are read again even if they are loaded.
    kReread,
    /// The scene comes from the history.
    kUndoOrRedo
  };

  struct Opened {
    Document document;
    Source options;
    /// These names join the recent files.
    std::vector<std::string> names;
    NamedUnits units;
    /// The document's clouds are added to those that are open.
    bool adds = false;
    /// These are the frames of the document's clouds or, if it has none, of those that are open.
    SequencePtr sequence;
    std::vector<std::string> warnings;
  };

  /// The workbench goes back to this if a load fails after its preview was shown.
  struct Fallback {
    /// This is empty if the load did not change the scene.
    std::optional<Scene> scene;
    LoadedModel loaded;
  };

  struct LoadedFrame {
    SequencePtr sequence;
    size_t index;
    LoadedModel loaded;
  };

  /// Annotations are what a user adds to a scene by hand: cuts, measurements, viewpoints and a nudge.
  struct Annotations {
    std::array<Auto<3>, 4> places;
    Auto<4> profile;
    std::vector<Measurement> measurements;
    std::vector<Viewpoint> viewpoints;
    std::array<double, 6> nudge;

    bool operator==(const Annotations&) const = default;
  };

  static Annotations annotations_of(const Scene& scene);
  /// Returns a level's scene with the student's saved text or moves.
  Scene with_saved_progress(Scene level) const;
  void enter_level(size_t index);
  static Opened with_frames_changed(const Scene& open, const FrameSources& changes, Progress& progress);
  void show_changed_frames(const SequencePtr& sequence);
  void update_frames();
  void finish_frame();
  void stop_frames();
  void finish_opening();
  void show_opened(Opened opened);
  void show_stored(const Scene& stored, const std::optional<FileMismatch>& mismatch);
  void switch_when_ready(const Scene& next, SceneChange change);
  void switch_now(const Scene& next);
  Scene scene_for(const Source& source) const;
  void start_loading(const Scene& wanted, const LoadedModel& previous);
  /// Cancels the load if it still runs, and forgets the scene and the files that waited for it.
  void end_loading();
  void show_preview();
  void finish_loading(std::chrono::milliseconds timeout = {});
  /// Removes old errors, and the warnings about the cloud that is being replaced.
  void withdraw_stale_notices();
  void append_inputs(const std::vector<std::string>& files);
  void remember_when_loaded(const std::vector<std::string>& files);

  LoadedModel loaded_;
  LatestJob<Opened> open_job_;
  LatestJob<LoadedModel> load_job_;
  LatestJob<LoadedFrame> frame_job_;
  std::optional<size_t> wanted_frame_;
  /// This is set while the frames play.
  std::optional<Clock::time_point> next_frame_at_;
  /// The scene's camera when it was last calibrated.
  std::optional<CameraSettings> calibrated_camera_;
  std::set<std::array<double, 6>> stored_nudges_;
  /// The first belongs to the running load, and the second to the load whose partial model is on screen.
  std::shared_ptr<LoadPreview> preview_, shown_preview_;
  std::optional<Fallback> fallback_;
  /// This scene replaces the present one when the load ends.
  std::optional<Scene> pending_scene_;
  std::vector<std::string> pending_files_;

  Scene valid_scene_;
  /// locate() reopens this scene, with another file at this index.
  Scene mismatched_scene_;
  size_t mismatched_file_ = 0;
  std::vector<Annotations> stored_annotations_{Annotations()};
  std::set<std::string> stored_kernels_;
  /// These scenes had unsaved annotations when another took their place.
  std::vector<Scene> replaced_scenes_;
  std::optional<Scene> drawn_scene_;
  LoadedModel drawn_loaded_;
  History history_;
  Lesson lesson_;
  size_t step_ = 0;
  bool is_in_lesson_ = false;
  Course course_;
  std::optional<size_t> last_level_;
  /// Leaving the course goes back to this scene.
  Scene before_course_;
  /// A successful open removes the errors that were posted before this time.
  Clock::time_point opened_at_;
  SceneChange change_ = SceneChange::kNew;
  bool starting_ = false, start_failed_ = false;
};

}  // namespace pixelrace
