#include "app/export/save_queue.hpp"

#include <fmt/format.h>

#include <utility>
#include "app/io/images/png.hpp"
#include "cuda/base/error.hpp"
#include "render/frame/backends.hpp"

namespace pixelrace {
namespace fs = std::filesystem;

SaveQueue::~SaveQueue() {
  while (!jobs_.empty()) {
    jobs_.front().wait_for(std::chrono::milliseconds(10));
    update();
  }
}

OnUiThread SaveQueue::ui_thread() {
  return [this](const std::function<void()>& task) {
    std::unique_lock lock(mutex_);
    std::future<void> done = ui_tasks_.emplace_back(task).get_future();
    lock.unlock();
    done.get();
  };
}

void SaveQueue::save(Shot shot, const fs::path& file) {
  jobs_.emplace_back([this, shot = std::move(shot), file](Progress& progress) {
    progress.begin("Saving", 1);
    save_shot(shot, file, true, ui_thread());
    return Outcome{"Saved " + file.string()};
  });
}

void SaveQueue::save(Image image, const std::string& scene_text, const fs::path& file) {
  jobs_.emplace_back([image = std::move(image), scene_text, file](Progress& progress) {
    progress.begin("Saving", 1);
    write_png(file, image, scene_text);
    return Outcome{"Saved " + file.string()};
  });
}

void SaveQueue::render(bool on_gpu, const Scene& scene, const ModelPtr& model, Size size,
                       const ExportRequest& request) {
  jobs_.emplace_back([=, this](Progress& progress) {
    const auto run = [&](BackendChoice backend) {
      Renderer renderer(make_backend(backend));
      return export_scene(renderer, scene, model, size, request, ui_thread(), progress).warnings;
    };
    Outcome outcome{request.frames > 0 ? fmt::format("Saved {} frames from {}", request.frames,
                                                     numbered(request.picture, 0).string())
                                       : "Saved " + request.picture.string()};
    try {
      outcome.warnings = run(on_gpu ? BackendChoice::kCuda : BackendChoice::kCpu);
    } catch (const DeviceMemoryError& error) {
      outcome.warnings = run(BackendChoice::kCpu);
      outcome.warnings.push_back(fmt::format("{}, so the CPU drew this export", error.what()));
    }
    return outcome;
  });
}

void SaveQueue::update() {
  std::unique_lock lock(mutex_);
  std::vector<std::packaged_task<void()>> tasks = std::exchange(ui_tasks_, {});
  lock.unlock();
  for (auto& task : tasks) task();
  jobs_.remove_if([this](Job<Outcome>& job) {
    if (!job.is_done()) return false;
    try {
      const Outcome outcome = job.take();
      notices_.info(outcome.message);
      for (const std::string& warning : outcome.warnings) notices_.warn(warning);
    } catch (const Cancelled&) {
      notices_.info("Stopped saving");
    } catch (const std::exception& error) {
      notices_.fail(error);
    }
    return true;
  });
}

}  // namespace pixelrace
