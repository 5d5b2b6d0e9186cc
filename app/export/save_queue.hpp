#pragma once

#include <list>
#include <mutex>

#include "app/export/exporter.hpp"
#include "app/state/job.hpp"
#include "app/state/workbench.hpp"

namespace pixelrace {

/// Where an export from the window is drawn.
struct ExportDevice {
  BackendChoice backend = BackendChoice::kAuto;
  /// The window's copy of the cloud, which spares a second one; may be null.
  std::shared_ptr<const SharedGpuTiles> gpu_tiles;
};

/// Saves in the background, so that the window never waits for the disk or for a large render.
class SaveQueue {
 public:
  explicit SaveQueue(Workbench& bench) : bench_(bench) {}
  SaveQueue(const SaveQueue&) = delete;
  SaveQueue& operator=(const SaveQueue&) = delete;
  /// Cancels what is left.
  ~SaveQueue();

  void save(Shot shot, const Destination& to);
  /// A picture of the window.
  void save(Image image, const Scene& scene, bool embed_scene, const Destination& to);
  void save(const Scene& scene, const Destination& to);
  /// Checks the request, and draws on a back end of its own. If the workbench's
  /// cloud is still loading, it waits for all of it.
  void render(const ExportDevice& device, const Scene& scene, ExportRequest request);

  /// Call it between ImGui frames. It draws legends for the saves, and posts their results.
  void update();
  /// Cancels every save. Returns whether all have ended.
  bool stop_work();
  /// Of the oldest save; null if there is none.
  Progress* progress() { return jobs_.empty() ? nullptr : &jobs_.front().progress(); }
  /// Why the last save failed, if one has since the last call.
  std::optional<std::string> take_failure() { return std::exchange(failure_, {}); }

 private:
  struct Outcome {
    SavedFile saved;
    Scene scene;
    /// Above 0 for numbered frames.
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
