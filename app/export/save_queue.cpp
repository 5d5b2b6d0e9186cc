#include "app/export/save_queue.hpp"

#include <fmt/format.h>

#include "app/io/files/strings.hpp"
#include "app/io/images/png.hpp"
#include "app/scene/pinning.hpp"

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

template <class Work>
void SaveQueue::start(const Scene& scene, const Destination& to, Work work) {
  jobs_.emplace_back([scene, to, work = std::move(work)](Progress& progress) {
    progress.begin("Saving", 1);
    return Outcome{work(Destination(to.path, to.if_taken, &progress)), scene};
  });
}

void SaveQueue::save(Shot shot, const Destination& to) {
  const Scene scene = shot.scene;
  start(scene, to,
        [this, shot = std::move(shot), embeds = bench_.can_reopen(scene)](const Destination& file) {
          return save_picture(composed(shot, ui_thread(), *file.progress, true),
                              embeds ? &shot.scene : nullptr, shot.model.get(), file, shot.scene.camera.plan);
        });
}

void SaveQueue::save(Image image, const Scene& scene, bool embed_scene, const Destination& to) {
  embed_scene = embed_scene && bench_.can_reopen(scene);
  start(scene, to, [=, image = std::move(image), model = bench_.model()](const Destination& file) {
    return save_picture(image, embed_scene ? &scene : nullptr, model.get(), file);
  });
}

void SaveQueue::save(const Scene& scene, const Destination& to) {
  start(scene, to, [scene](const Destination& file) { return SavedFile{save_scene(scene, file), true}; });
}

void SaveQueue::save(std::shared_ptr<const ArrayPicture> picture, const std::string& name,
                     const Destination& to) {
  start({}, to, [this, picture = std::move(picture), name](const Destination& file) {
    return SavedFile{write_png(file, composed(*picture, name, ui_thread(), *file.progress))};
  });
}

void SaveQueue::render(const ExportDevice& device, const Scene& scene, ExportRequest request) {
  request.embed_scene = request.embed_scene && bench_.can_reopen(scene);
  request.resources = bench_.resources;
  jobs_.emplace_back([=, this, complete_model = bench_.complete_model_getter()](Progress& progress) {
    if (request.if_taken != IfTaken::kNextNumber)
      check_request(request, scene, natural_size(scene, nullptr), progress);
    ModelPtr model = scene.is_cloud() ? complete_model(progress) : nullptr;
    if (model != nullptr && model->request != ModelRequest(scene))
      model = prepare(model->cloud, ModelRequest(scene), progress, model.get());
    const Size size = natural_size(scene, model);
    Engine engine(device.backend);
    engine.renderer().rasteriser().residency().offer(device.gpu_tiles);
    const Exported done = export_scene(engine, scene, model, size, request, ui_thread(), progress);
    return Outcome{static_cast<const SavedFile&>(done), scene, request.frames};
  });
}

void SaveQueue::report(Job<Outcome>& job) {
  try {
    const auto [saved, scene, frames] = job.take();
    bench_.notices.info(
        "Saved " + (frames > 0 ? fmt::format("{} frames, starting with ", frames) : "") +
        (saved.points && frames == 0 ? fmt::format("{} points as ", fmt::group_digits(*saved.points)) : "") +
        saved.file.string());
    for (const std::string& warning : saved.warnings) bench_.notices.warn(warning);
    if (saved.carries_scene) bench_.mark_stored(scene);
    if (lower_extension(saved.file) == ".json") bench_.preferences.remember(saved.file);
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
