#include "app/export/save_queue.hpp"

#include <fmt/format.h>

namespace pixelrace {

SaveQueue::~SaveQueue() {
  while (!stop_work()) jobs_.front().wait_for(std::chrono::milliseconds(10));
}

bool SaveQueue::stop_work() {
  for (Job<Outcome>& job : jobs_) job.progress().cancel();
  update();
  return jobs_.empty();
}

OnUiThread SaveQueue::ui_thread() {
  return [this](const std::function<void()>& task) {
    std::unique_lock lock(mutex_);
    std::future<void> done = ui_tasks_.emplace_back(task).get_future();
    lock.unlock();
    done.get();
  };
}

/// `work` fills in the outcome, and returns the name of the file that it wrote.
template <class Work>
void SaveQueue::start(const Destination& to, Work work) {
  jobs_.emplace_back([to, work = std::move(work)](Progress& progress) {
    progress.begin("Saving", 1);
    Outcome outcome;
    outcome.message = "Saved " + work(Destination(to.path, to.if_taken, &progress), outcome).string();
    return outcome;
  });
}

void SaveQueue::save(Shot shot, const Destination& to) {
  start(to, [this, shot = std::move(shot)](const Destination& file, Outcome& outcome) {
    outcome.scene = shot.scene;
    return save_picture(composed(shot, ui_thread(), *file.progress), &shot.scene, file, outcome.warnings);
  });
}

void SaveQueue::save(Image image, std::optional<Scene> scene, const Destination& to) {
  start(to, [image = std::move(image), scene = std::move(scene)](const Destination& file, Outcome& outcome) {
    outcome.scene = scene;
    return save_picture(image, scene ? &*scene : nullptr, file, outcome.warnings);
  });
}

void SaveQueue::save(const Scene& scene, const Destination& to) {
  start(to, [scene](const Destination& file, Outcome& outcome) {
    outcome = {.scene = scene, .recent = file.path};
    return save_scene(scene, file);
  });
}

void SaveQueue::render(const ExportDevice& device, const Scene& scene, const ModelPtr& model,
                       const ExportRequest& request) {
  jobs_.emplace_back([=, this](Progress& progress) {
    const Size size = scene.size_or({});
    if (request.if_taken != IfTaken::kNextNumber) check_request(request, scene, size);
    Engine engine(device.backend);
    engine.renderer().rasteriser().offer(device.cloud);
    const Exported done = export_scene(engine, scene, model, size, request, ui_thread(), progress);
    const std::string frames = request.frames > 0 ? fmt::format("{} frames from ", request.frames) : "";
    return Outcome{"Saved " + frames + done.file.string(), done.warnings,
                   request.embed_scene ? std::optional(scene) : std::nullopt};
  });
}

void SaveQueue::report(Job<Outcome>& job) {
  try {
    const Outcome outcome = job.take();
    bench_.notices.info(outcome.message);
    for (const std::string& warning : outcome.warnings) bench_.notices.warn(warning);
    if (outcome.scene) bench_.mark_stored(*outcome.scene);
    if (!outcome.recent.empty()) bench_.preferences.remember(outcome.recent);
  } catch (const Cancelled&) {
    bench_.notices.info("Stopped saving; the files that were complete are kept");
  } catch (const std::exception& error) {
    bench_.notices.fail(error);
    failure_ = message_of(error);
  }
}

void SaveQueue::update() {
  std::unique_lock lock(mutex_);
  std::vector<std::packaged_task<void()>> tasks = std::exchange(ui_tasks_, {});
  lock.unlock();
  for (auto& task : tasks) task();

  jobs_.remove_if([this](Job<Outcome>& job) {
    const bool is_done = job.is_done();
    if (is_done) report(job);
    return is_done;
  });
}

}  // namespace pixelrace
