#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/io/files/files.hpp"
#include "app/state/model_source.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

Json report_of(const Shot& shot, const Backend& backend) {
  const Frame& frame = shot.frame;
  const bool is_cloud = shot.scene.is_cloud();
  const auto if_checked = [&](uint32_t count) { return frame.checked ? Json(count) : Json(); };
  const auto lit = [](Rgba pixel) { return pixel != grey(0); };
  return {
      {"backend", backend.name()},
      {"device", backend.device_name()},
      {"depth_test", is_cloud ? Json(name_of(shot.scene.depth_test)) : Json()},
      {"simulated", frame.simulated},
      {"covered_pixels", is_cloud ? frame.tally.covered
                                  : std::count_if(shot.image.pixels.begin(), shot.image.pixels.end(), lit)},
      {"wrong_pixels", if_checked(frame.tally.wrong())},
      {"lost_updates", if_checked(frame.tally.lost_updates)},
      {"mismatches", if_checked(frame.tally.mismatches)},
      {"torn_colours", if_checked(frame.tally.torn)},
      {"frame_ms", frame.ms}};
}

void render_on(std::unique_ptr<Backend> backend, const Invocation& invocation, const ModelPtr& model) {
  const Scene& scene = invocation.scene;
  const Size size = natural_size(scene, model);
  Renderer renderer(std::move(backend));
  const Exported exported = with_progress([&](Progress& progress) {
    // The first frame on a GPU also loads the kernels, which is not what frame_ms is about.
    if (invocation.request.check && !renderer.backend().is_cpu()) renderer.draw(scene, model, size);
    const auto right_here = [](const std::function<void()>& task) { task(); };
    return export_scene(renderer, scene, model, size, invocation.request, right_here, progress);
  });
  for (const std::string& warning : exported.warnings) print_message(warning);
  if (!invocation.scene_out.empty()) save_scene(pinned(scene, model, size), invocation.scene_out);
  if (!invocation.table_out.empty()) {
    const std::optional<MethodTable>& shown = exported.shot.lab.table;
    const std::string csv = (shown ? *shown : compare_methods(renderer, scene, model, size)).to_csv();
    write_file(invocation.table_out, [&](std::ostream& out) { out << csv; });
  }
  if (invocation.request.check) print_json(report_of(exported.shot, renderer.backend()));
}

}  // namespace

void run_render(const Invocation& invocation) {
  const Scene& scene = invocation.scene;
  check_request(invocation.request, scene);
  for (const std::string& file : {invocation.scene_out, invocation.table_out}) {
    if (!file.empty()) check_output(file, scene.source);
  }
  if (!invocation.table_out.empty() && !scene.is_cloud()) throw UsageError("--table-out needs a cloud");
  // CUDA takes a while to start, so it does that while the file is read.
  auto starting = std::async(std::launch::async, make_backend, invocation.backend);
  ModelPtr model;
  if (scene.is_cloud()) {
    model = with_progress([&](Progress& progress) { return load_model(scene, {}, progress).model; });
    for (const std::string& warning : model->cloud->warnings) print_message(warning);
    if (!model->paint.note.empty() && scene.colouring.by == "auto") print_message(model->paint.note);
  }
  try {
    render_on(starting.get(), invocation, model);
  } catch (const DeviceMemoryError& error) {
    if (invocation.backend != BackendChoice::kAuto) throw;
    print_message(fmt::format("{}; using the CPU back end", error.what()));
    render_on(make_cpu_backend(), invocation, model);
  }
}

}  // namespace pixelrace
