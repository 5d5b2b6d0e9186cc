#pragma once

#include <list>
#include <mutex>

#include "app/export/buffer_shot.hpp"
#include "app/export/exporter.hpp"
#include "app/state/job.hpp"
#include "app/state/workbench/workbench.hpp"

namespace pixelrace {

/// An export from the window is drawn on this device.
struct ExportDevice {
  BackendChoice backend = BackendChoice::kAuto;
  /// The window's copy of the cloud spares a second one. It may be null.
  std::shared_ptr<const SharedGpuTiles> gpu_tiles;
};

/// Saves in the background, so that the window never waits for the disk or for a large render.
class SaveQueue : NonCopyable {
 public:
  explicit SaveQueue(Workbench& bench) : bench_(bench) {}
  /// Cancels the saves that are left.
  ~SaveQueue();

  void save(Shot shot, const Destination& to);
  /// Saves a picture of the window.
  void save(Image image, const Scene& scene, bool embed_scene, const Destination& to);
  void save(const Scene& scene, const Destination& to);
  /// Saves the picture of a program's array, which carries no scene.
  void save(std::shared_ptr<const ArrayPicture> picture, const std::string& name, const Destination& to);
  /// Checks the request, and draws on a back end of its own. It waits for a cloud that is still loading.
  void render(const ExportDevice& device, const Scene& scene, ExportRequest request);

  /// Call it between ImGui frames. It draws legends for the saves, and posts their results.
  void update();
  /// Cancels every save. Returns whether all have ended.
  bool stop_work();
  /// Returns the progress of the oldest save, or null if there is none.
  Progress* progress() { return jobs_.empty() ? nullptr : &jobs_.front().progress(); }
  /// Returns why the last save failed, if one has failed since the last call.
  std::optional<std::string> take_failure() { return std::exchange(failure_, {}); }

 private:
  struct Outcome {
    SavedFile saved;
    Scene scene;
    /// This is above 0 for numbered frames.
    int frames = 0;
  };

  /// `work` takes the destination, with the job's progress, and returns a SavedFile.
  template <class Work>
  void start(const Scene& scene, const Destination& to, Work work);
  OnUiThread ui_thread();
  void report(Job<Outcome>& job);

  Workbench& bench_;
  std::optional<std::string> failure_;
  std::mutex mutex_;
  std::vector<std::packaged_task<void()>> ui_tasks_;
  std::list<Job<Outcome>> jobs_;
};

}  // namespace pixelrace
