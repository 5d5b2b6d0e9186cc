#pragma once

#include "app/export/shot.hpp"
#include "app/state/workbench.hpp"
#include "render/frame/backends.hpp"
#include "render/gl/screen.hpp"

namespace pixelrace {

/// Keeps the texture in step with the workbench's scene, and draws only when there is something new.
class Stage {
 public:
  /// Throws Error if a back end or route that was asked for by name is missing.
  Stage(BackendChoice backend, DisplayChoice display);

  /// `room` is the size for a scene that names none. `settled`: no gesture is under way. Returns whether it
  /// drew.
  bool update(Workbench& bench, Size room, bool settled);
  /// The picture would change by itself, so the window must not wait.
  bool is_live() const { return live_; }
  /// Counts wrong pixels once, even where that takes long.
  void count_once() { count_requested_ = true; }

  /// The last frame as `render` would save it, without the race lab's panel.
  Shot take_shot();

  /// Whether the texture and frame() are of this scene's kind.
  bool shows(const Scene& scene) const { return has_picture_ && scene.kind == scene_.kind; }
  const Frame& frame() const { return frame_; }
  const ModelPtr& model() const { return model_; }
  /// The last count for this cloud and depth test, which may be of an earlier view.
  const std::optional<Tally>& tally() const { return tally_; }
  bool counts_by_itself() const;
  Renderer& renderer() { return *renderer_; }
  const Screen& screen() const { return *screen_; }
  LabResults lab;

 private:
  void start(BackendChoice backend);
  bool draw_if_needed(const Workbench& bench, Size room, bool settled);
  /// Returns whether it drew over the renderer's last frame.
  bool run_experiments(const Scene& scene, const ModelPtr& model, Size size);

  BackendChoice backend_choice_;
  DisplayChoice display_choice_;
  std::optional<Renderer> renderer_;
  std::optional<Screen> screen_;
  /// The cloud that the GPU had no room for, while the CPU stands in.
  std::weak_ptr<const Model> too_large_;
  bool standing_in_ = false;
  std::weak_ptr<const Model> drawn_;

  Scene scene_;
  ModelPtr model_;
  Size size_;
  Frame frame_;
  std::optional<Tally> tally_;
  uint64_t run_ = 0;
  bool has_picture_ = false, failed_ = false, live_ = false, count_requested_ = false;
};

}  // namespace pixelrace
