#pragma once

#include "app/export/save_queue.hpp"
#include "app/state/frame_plan.hpp"
#include "render/gl/screen.hpp"

namespace pixelrace {

/// Keeps the texture in step with the workbench's scene. Each frame is a job: a quick one is waited for, and
/// while a slow one runs, the last picture stays on show and the window answers.
class Stage {
 public:
  /// Throws Error if a back end or route that was asked for by name is missing.
  Stage(Workbench& bench, BackendChoice backend, DisplayChoice display);

  /// `room` is the size for a scene that names none. `settled`: no gesture is under way. `hurried`: not
  /// even a quick frame is worth waiting for. Returns whether a new frame is on show.
  bool update(Size room, bool settled, bool hurried);
  bool is_drawing() const { return job_.has_value(); }
  /// Gives null unless a frame has taken long enough to be worth a progress bar. Cancelling it takes its
  /// setting back.
  Progress* slow_frame();
  /// Cancels the frame. Returns whether it has ended.
  bool stop_work();
  /// Counts wrong pixels once, even where that takes long.
  void count_once() { count_requested_ = true; }

  /// Whether the texture and frame() are of this scene's kind.
  bool shows(const Scene& scene) const { return shown_ && scene.kind == shown_->scene.kind; }
  /// Whether they are of the workbench's scene as it is now.
  bool is_current() const { return shown_ && pixelrace::is_current(*shown_, request()); }
  /// Whether the picture has all of its cloud's points.
  bool is_whole() const {
    return !frame_.is_thinned && (shown_model_ == nullptr || shown_model_->cloud->is_complete);
  }
  /// Whether the stage will draw again even if nothing changes.
  bool owes_a_frame() const { return last_ && last_->is_thinned && !bench_.scene.is_program(); }
  /// Gives the size that the workbench's scene is drawn at.
  Size size() const { return requested_size(shown_ ? &*shown_ : nullptr, request()); }

  /// Gives the size for a scene that names none.
  Size room() const { return room_; }

  /// Gives `scene`, with the last kernel that worked in place of one that has failed.
  Scene as_drawn(Scene scene) const;

  /// These describe the picture on show.
  const Frame& frame() const { return frame_; }
  const Scene& scene() const { return shown_scene_; }
  const ModelPtr& model() const { return shown_model_; }
  const Abilities& abilities() const { return abilities_; }
  const Screen& screen() const { return screen_; }
  /// Gives the last count for this cloud and depth test, which may be of an earlier view.
  std::optional<Tally> tally() const {
    return shows_same_cloud_and_test(bench_.model(), bench_.scene) ? tally_ : std::nullopt;
  }
  /// If so, nothing more is drawn until something changes.
  bool has_given_up() const { return !job_ && last_ && last_->failed; }
  ExportDevice export_device() const { return {backend_choice_, gpu_tiles_}; }

  LabResults lab;
  /// Unless the window shows the count of wrong pixels, an exact frame is not checked.
  bool shows_count = true;

 private:
  struct Drawn {
    Frame frame;
    LabMeasurements lab;
    std::shared_ptr<const SharedGpuTiles> gpu_tiles;
  };

  FrameRequest request() const;
  double seconds_drawing() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }
  void start(FramePlan plan);
  Drawn draw(Renderer& renderer, uint64_t five_thread_seed);
  /// Returns whether the frame is on show.
  bool finish();
  void accept(Drawn drawn);
  bool shows_same_cloud_and_test(const ModelPtr& model, const Scene& scene) const {
    return model == shown_model_ && scene.depth_test == shown_scene_.depth_test &&
           (scene.depth_test != kOwnTest || scene.kernel.text == shown_scene_.kernel.text);
  }
  /// Call it when the user has cancelled the frame.
  void take_back();
  void give_up(bool scene_is_to_blame);
  void set_kernel_aside(const emu::KernelError& error);
  void ask_for_trust();

  Workbench& bench_;
  BackendChoice backend_choice_;
  Size room_{1, 1};
  bool settled_ = true, count_requested_ = false;
  uint64_t five_thread_runs_ = 0;

  std::optional<LastFrame> last_;
  std::optional<FramePlan> shown_;
  Scene shown_scene_;
  ModelPtr shown_model_;
  Frame frame_;
  Abilities abilities_;
  std::optional<Tally> tally_;
  /// The last kernels that worked are drawn in place of one that has failed.
  DepthTest good_test_ = kAtomicTest;
  KernelRequest good_kernel_, good_task_kernel_;
  mutable Scene fallback_scene_;
  /// The user was last asked to trust this text.
  std::string untrusted_text_;
  std::shared_ptr<const SharedGpuTiles> gpu_tiles_;

  // While there is a job, only its thread may use the engine or draw on the screen, and the plan stays fixed.
  Engine engine_;
  Screen screen_;
  FramePlan running_;
  Clock::time_point started_, shown_at_;
  bool abandoned_ = false, last_was_quick_ = true;
  Worker worker_;
  std::optional<Job<Drawn>> job_;
};

}  // namespace pixelrace
