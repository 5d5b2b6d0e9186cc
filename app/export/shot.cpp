#include "app/export/shot.hpp"

#include "app/figures/resampling.hpp"
#include "app/kernel/study.hpp"
#include "render/camera/navigation.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kFlickerRuns = 16, kPlotRuns = 40;

/// Draws as many frames as the view and the panel need, and keeps the last.
void draw_cloud(Renderer& renderer, Shot& shot, Size size, bool check) {
  const Scene& scene = shot.scene;
  const ModelPtr& model = shot.model;
  const Lab& lab = scene.lab;
  // A picture says that it is simulated only if that has made a difference.
  const bool may_be_simulated =
      is_racy(scene.depth_test) && (renderer.backend().abilities().simulates_races ||
                                    (scene.depth_test == kOwnTest && !scene.kernel.is_trusted));
  FrameOptions options{
      .count = true,
      .check = check || may_be_simulated || lab.panel == LabPanel::kPlot || lab.panel == LabPanel::kInspector,
      .supersample = scene.supersample()};
  Scene drawn = scene;
  if (!drawn.camera.intrinsics_size.given && !drawn.has_image_of_lens())
    drawn.camera.intrinsics_size = drawn.size;
  const Size drawn_size{size.width * options.supersample, size.height * options.supersample};

  const uint64_t runs = lab.panel == LabPanel::kPlot    ? kPlotRuns
                        : lab.view == LabView::kFlicker ? kFlickerRuns
                                                        : 1;
  const auto last_run = static_cast<uint64_t>(lab.run.value_or(0, static_cast<double>(runs - 1)));
  for (options.run = runs > 1 ? 0 : last_run; options.run < last_run; ++options.run) {
    renderer.draw(drawn, model, drawn_size, options);
    shot.lab.record(renderer.frame());
  }
  shot.image = shrunk(renderer.render(drawn, model, drawn_size, options), options.supersample);
  shot.lab.record(renderer.frame());
  shot.frame = renderer.frame();
  shot.frame.size = size;
  shot.frame.camera = resolve_camera(drawn.camera, *model, size);
}

}  // namespace

Shot shoot(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size, bool check) {
  Shot shot{pinned(scene, model, size), model};
  if (scene.panel() == LabPanel::kStepper)
    shot.lab.steps = {TextBuffer(text_of(scene, scene.studied_test())),
                      step_through(scene, renderer.backend().progress())};
  const Experiments experiments{
      scene.panel() == LabPanel::kTable,
      scene.panel() == LabPanel::kHistogram ? std::optional(to_depths(scene.lab.depths)) : std::nullopt,
      static_cast<uint64_t>(scene.lab.seed)};
  shot.lab.take(measure(renderer, shot.scene, model, size, experiments, [&] {
    if (scene.is_cloud()) return draw_cloud(renderer, shot, size, check);
    shot.image = renderer.render(shot.scene, model, size, {.check = check});
    shot.frame = renderer.frame();
  }));
  return shot;
}

Scene sequence_frame(const Scene& scene, const ModelPtr& model, Size size, int index, int count, double fps) {
  Scene frame = pinned(scene, model, size);
  if (!scene.is_cloud()) {
    frame.time += index / fps;
    return frame;
  }
  const bool frames_itself =
      count > 1 && frame.camera != scene.camera && !model->section && !scene.camera.plan.is_on;
  if (index == 0 && !frames_itself) return frame;
  Camera camera = resolve_camera(frame.camera, *model, size);
  if (frames_itself) frame_turn(camera, *model, scene.camera, size);
  if (index > 0) orbit(camera, 360.0 * index / count, 0);
  store_pose(camera, frame.camera);
  return frame;
}

}  // namespace pixelrace
