#include "render/frame/task_drawer.hpp"

#include "render/core/colour_maps.hpp"
#include "render/scene/task_setup.hpp"

namespace pixelrace {
namespace {

constexpr size_t kPixelsAlwaysCompared = 1 << 16;

void apply_colour_map(const Scene& scene, std::span<Rgba> pixels) {
  const ColourMap map = std::get<Ripple::Settings>(scene.pixel_settings).map;
  if (scene.kind != SceneKind::kRipple || map == ColourMap::kGrey) return;
  for (Rgba& pixel : pixels) pixel = opaque(colour_map(map)[pixel & 255]);
}

}  // namespace

std::string TaskDrawer::run(TaskProblem& problem, bool is_emulated, uint64_t seed) {
  executor_.printed.clear();
  if (is_emulated) {
    executor_.synchronize(problem.device, seed, backend_.progress());
    return executor_.printed;
  }
  try {
    return gpu_.run(problem).printed;
  } catch (const emu::KernelError& error) {
    // A GPU does not say which thread or line failed. The emulator does, if it meets the same fault.
    if (error.verdict != emu::Verdict::kError)
      executor_.synchronize(problem.device, seed, backend_.progress());
    throw;
  }
}

TaskDrawer::Drawn TaskDrawer::draw(const Scene& scene, const emu::ModulePtr& module, Size size, bool compares,
                                   Rgba* pixels) {
  Progress& progress = backend_.progress();
  const TaskSetup setup = setup_of(scene, size);
  if (!instance_ || task_ != scene.kernel.task || to_text(instance_->setup()) != to_text(setup)) {
    instance_.reset();
    task_ = scene.kernel.task;
    instance_.emplace(*task_, setup, progress);
  }
  TaskInstance& instance = instance_.value();
  TaskProblem problem = instance.launches_of(module);
  Drawn drawn{.simulated = backend_.abilities().simulates_races || !scene.kernel.is_trusted};
  const bool on_the_gpu = module != nullptr && !drawn.simulated;
  if (on_the_gpu) gpu_.upload(problem);
  backend_.start_timing();
  if (module != nullptr) drawn.printed = run(problem, drawn.simulated, scene.lab.seed);
  backend_.mark("kernel");
  if (on_the_gpu) gpu_.download(problem);

  const TaskDefinition& task = task_->definition();
  const bool marks = scene.lab.view == LabView::kFaults;
  painted_.resize(static_cast<size_t>(size.width) * size.height);
  TaskInstance::Comparison comparison;
  if (compares || marks || painted_.size() <= kPixelsAlwaysCompared || task.field(task.picture) == nullptr) {
    comparison = instance.compare(problem.device, progress);
    drawn.tally = {comparison.results, comparison.wrong_count};
  }
  instance.paint(problem.device, size.width, marks ? &comparison : nullptr, painted_, progress);
  if (!marks) apply_colour_map(scene, painted_);
  drawn.ends_of_axes = instance.ends_of_axes(progress);
  backend_.upload(pixels, painted_.data(), painted_.size() * sizeof(Rgba));
  backend_.mark("picture");
  return drawn;
}

Image TaskDrawer::target(const Scene& scene, Size size) {
  Image image(size.width, size.height);
  instance_.value().paint_reference(size.width, image.pixels, backend_.progress());
  apply_colour_map(scene, image.pixels);
  return image;
}

}  // namespace pixelrace
