#pragma once

#include <list>
#include <mutex>

#include "app/export/exporter.hpp"
#include "app/state/job.hpp"
#include "app/state/notices.hpp"

namespace pixelrace {

/// Saves in the background, so that the window never waits for the disk or for a large render.
class SaveQueue {
 public:
  explicit SaveQueue(Notices& notices) : notices_(notices) {}
  SaveQueue(const SaveQueue&) = delete;
  SaveQueue& operator=(const SaveQueue&) = delete;
  /// Lets every save finish.
  ~SaveQueue();

  void save(Shot shot, const std::filesystem::path& file);
  void save(Image image, const std::string& scene_text, const std::filesystem::path& file);
  /// Renders on a back end of its own.
  void render(bool on_gpu, const Scene& scene, const ModelPtr& model, Size size,
              const ExportRequest& request);

  /// Call it between ImGui frames. It draws legends for the saves, and posts their results.
  void update();
  /// Of the oldest save; null if there is none.
  Progress* progress() { return jobs_.empty() ? nullptr : &jobs_.front().progress(); }

 private:
  struct Outcome {
    std::string message;
    std::vector<std::string> warnings;
  };

  OnUiThread ui_thread();

  Notices& notices_;
  std::mutex mutex_;
  std::vector<std::packaged_task<void()>> ui_tasks_;
  std::list<Job<Outcome>> jobs_;
};

}  // namespace pixelrace
