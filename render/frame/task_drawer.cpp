#include "render/frame/task_drawer.hpp"

#include "cuda/emulator/explore/fast_run.hpp"
#include "render/core/colour_maps.hpp"
#include "render/scene/task_setup.hpp"

namespace pixelrace {
namespace {

constexpr size_t kPixelsAlwaysCompared = 1 << 16;

}  // namespace

std::string TaskDrawer::run(emu::Problem& problem, bool on_the_machine, uint64_t seed) {
  machine_.printed.clear();
  if (on_the_machine) {
    emu::run_fast(problem, machine_, seed, backend_.progress());
    return machine_.printed;
  }
  try {
    return gpu_.run(problem).printed;
  } catch (const emu::KernelError& error) {
    // A GPU does not say which thread or line it was. The machine does, if it meets the same.
    if (error.verdict != emu::Verdict::kError) emu::run_fast(problem, machine_, seed, backend_.progress());
    throw;
  }
}

TaskDrawer::Drawn TaskDrawer::draw(const Scene& scene, const emu::ModulePtr& module, Size size, bool compares,
                                   Rgba* pixels) {
  Progress& progress = backend_.progress();
  const emu::TaskPtr& task = scene.kernel.task;
  const emu::Setup setup = setup_of(scene, size);
  if (!instance_ || task_ != task || to_text(instance_->setup()) != to_text(setup)) {
    instance_.emplace(task, setup, progress);
    task_ = task;
  }
  emu::Instance& instance = instance_.value();
  emu::Problem problem =
      module != nullptr ? instance.launches_of(module) : emu::Problem{.arrays = instance.arrays()};
  Drawn drawn{.simulated = backend_.abilities().simulates_races || !scene.kernel.is_trusted};
  const bool on_the_gpu = module != nullptr && !drawn.simulated;
  if (on_the_gpu) gpu_.upload(problem);
  backend_.start_timing();
  if (module != nullptr) drawn.printed = run(problem, drawn.simulated, scene.lab.seed);
  backend_.mark("kernel");
  if (on_the_gpu) gpu_.download(problem);

  const std::vector<emu::Region> ended = emu::regions_of(problem.arrays);
  const bool marks = scene.lab.view == LabView::kFaults;
  painted_.resize(static_cast<size_t>(size.width) * size.height);
  emu::Instance::Comparison comparison;
  if (compares || marks || painted_.size() <= kPixelsAlwaysCompared ||
      task->field(task->picture) == nullptr) {
    comparison = instance.compare(ended, progress);
    drawn.tally = {comparison.results, comparison.wrong_count};
  }
  instance.paint(ended, size.width, marks ? &comparison : nullptr, painted_, progress);
  const ColourMap map = std::get<Ripple::Settings>(scene.pixel_settings).map;
  if (scene.kind == SceneKind::kRipple && map != ColourMap::kGrey && !marks) {
    for (Rgba& pixel : painted_) pixel = opaque(colour_map(map)[pixel & 255]);
  }
  backend_.upload(pixels, painted_.data(), painted_.size() * sizeof(Rgba));
  backend_.mark("picture");
  return drawn;
}

}  // namespace pixelrace
