#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/export/exporter.hpp"
#include "app/scene/measuring.hpp"
#include "app/state/model_source.hpp"
#include "cuda/base/error.hpp"
#include "cuda/os/memory.hpp"

namespace pixelrace {
namespace {

/// Gives a message for each name in --hide and --tint that matches no layer.
std::vector<std::string> unknown_layers(const Scene& scene, const Cloud& cloud) {
  const std::vector<NamedLayer>& hidden = scene.filtering.hidden_layers;
  std::vector<std::string_view> names;
  std::ranges::transform(hidden, std::back_inserter(names), &NamedLayer::name);
  std::ranges::transform(scene.colouring.tints, std::back_inserter(names), &Tint::layer);
  const std::vector<std::vector<size_t>> named = layers_named(cloud, names);
  std::vector<std::string> warnings;
  for (size_t index = 0; index < names.size(); ++index) {
    if (!named[index].empty()) continue;
    warnings.push_back(fmt::format("--{}: no file, folder or scan here is called \"{}\"",
                                   index < hidden.size() ? "hide" : "tint", names[index]));
  }
  return warnings;
}

Json schedule_of(const Shot& shot) {
  if (!shot.lab.steps) return nullptr;
  const emu::Trace& trace = shot.lab.steps->trace;
  const bool has_ended = trace.is_over || trace.failure;
  return {{"finished", has_ended},
          {"verdict",
           has_ended ? Json(name_of(trace.failure ? trace.failure->verdict : emu::Verdict::kRight)) : Json()},
          {"message", trace.failure ? Json(trace.failure->text()) : Json()}};
}

Json measurements_of(const Shot& shot) {
  Json list = Json::array();
  if (shot.model == nullptr) return list;
  const std::optional<Unit>& unit = shot.model->survey.unit;
  for (const Measurement& ends : whole_measurements(shot.scene.presentation)) {
    const Lengths lengths = lengths_of(ends, *shot.model);
    list.push_back({{"slope", lengths.slope},
                    {"horizontal", lengths.horizontal},
                    {"vertical", lengths.vertical},
                    {"unit", unit ? Json(unit->name) : Json()}});
  }
  return list;
}

Json report_of(const Shot& shot, const Abilities& backend) {
  const Frame& frame = shot.frame;
  const bool is_cloud = shot.scene.is_cloud();
  const auto if_checked = [&](uint32_t count) { return frame.checked ? Json(count) : Json(); };
  const auto lit = [](Rgba pixel) { return pixel != grey(0); };
  return {
      {"backend", backend.name},
      {"device", backend.device},
      {"depth_test", is_cloud ? Json(name_of(shot.scene.depth_test)) : Json()},
      {"simulated", frame.simulated},
      {"covered_pixels", is_cloud ? frame.tally.covered
                                  : std::count_if(shot.image.pixels.begin(), shot.image.pixels.end(), lit)},
      {"wrong_pixels", if_checked(frame.tally.wrong())},
      {"lost_updates", if_checked(frame.tally.lost_updates)},
      {"mismatches", if_checked(frame.tally.mismatches)},
      {"torn_colours", if_checked(frame.tally.torn)},
      {"results", frame.task_tally ? Json(frame.task_tally->results) : Json()},
      {"wrong_results", frame.task_tally ? Json(frame.task_tally->wrong) : Json()},
      {"schedule", schedule_of(shot)},
      {"shown_points", is_cloud ? Json(shot.model->shown.count) : Json()},
      {"measurements", measurements_of(shot)},
      {"frame_ms", frame.ms}};
}

}  // namespace

void run_render(const Invocation& invocation) {
  const Scene& scene = invocation.scene;
  ExportRequest request = invocation.request;
  if (invocation.lesson && invocation.slide_size) {
    request.slide = Slide{&*invocation.lesson, invocation.step, invocation.gives_answers};
    request.slide_size = *invocation.slide_size;
  }
  check_request(request, scene, request.picture_size(scene, nullptr));

  // CUDA takes a while to start, so it does that while the file is read.
  auto starting = std::async(std::launch::async, [&] { return Engine(invocation.backend); });
  ModelPtr model;
  if (scene.is_cloud()) {
    request.resources = load_resources_for(invocation);
    model = with_progress(
        [&](Progress& progress) { return load_model(scene, {}, request.resources, progress).model; });
    for (const std::string& warning : model->cloud->warnings) print_message(warning);
    for (const std::string& message : unknown_layers(scene, *model->cloud)) {
      if (invocation.names_layers && !model->cloud->is_partial) throw UsageError(message);
      print_message(message);
    }
    if (model->rules.hides_withheld) print_message("withheld points are hidden; --withheld shows them");
    if (!model->paint.note.empty() && !request.picture.empty() && scene.colouring.by == "auto" &&
        !scene.colours_by_depth())
      print_message(model->paint.note);
  }
  if (request.has_clouds()) keep_freed_memory();
  Engine engine = starting.get();
  const Exported exported = with_progress([&](Progress& progress) {
    return export_scene(engine, scene, model, request.picture_size(scene, model), request, run_right_here,
                        progress);
  });
  for (const std::string& warning : exported.warnings) print_message(warning);
  if (scene.draws_own_kernel() && !scene.kernel.is_trusted && !exported.drawn_on.simulates_races)
    print_message("the scene's own kernel was simulated; --trust-kernel runs it on the GPU");
  fmt::print(stderr, "{}", printable(exported.shot.lab.printed));
  if (invocation.request.check) print_json(report_of(exported.shot, exported.drawn_on));
}

}  // namespace pixelrace
