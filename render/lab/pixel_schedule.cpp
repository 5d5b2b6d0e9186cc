#include "render/lab/inspection.hpp"

#include <algorithm>
#include <numeric>

#include "cuda/emulator/explore/witness.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace {
namespace {

using Landings = std::vector<Landing>;

constexpr size_t kMostLandings = 64;

/// Gives at most `most` landings, by thread. Those that left a byte on the pixel are kept first, then the
/// nearest.
Landings landings_on(const Inspection& pixel, size_t most) {
  Landings landings = pixel.landings;
  const auto bytes_left = [&](const Landing& landing) {
    const Cell same = ~(landing.cell ^ pixel.drawn);
    return (depth_of(same) == ~0U ? 3 : 0) + (red(same) == 255) + (green(same) == 255) + (blue(same) == 255);
  };
  std::stable_sort(landings.begin() + 1, landings.end(),
                   [&](const Landing& a, const Landing& b) { return bytes_left(a) > bytes_left(b); });
  std::erase_if(landings, [&](const Landing& landing) { return landing.batch != pixel.landings[0].batch; });
  landings.resize(std::min(landings.size(), most));
  std::ranges::sort(landings, {}, &Landing::thread);
  return landings;
}

ZbufferInput input_of(const Landings& landings) {
  ZbufferInput input;
  for (const Landing& landing : landings)
    input.fragments.push_back({0, float_of(depth_of(landing.cell)), colour_of(landing.cell)});
  return input;
}

class Reconstruction {
 public:
  Reconstruction(emu::ModulePtr module, EmulatorDrawer::LaunchTraces trace, Cell drawn, Progress& progress)
      : module_(std::move(module)), traces_(std::move(trace)), drawn_(drawn), progress_(progress) {}

  std::optional<Stepping> shortest(Landings landings) {
    if (!repeat(landings)) return std::nullopt;
    const Cell nearest = std::ranges::min(landings, {}, &Landing::cell).cell;
    for (size_t i = landings.size(); i-- > 0;) {
      Landings fewer = landings;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (landings[i].cell != nearest && repeat(fewer)) landings = std::move(fewer);
    }
    const ZbufferInput input = input_of(landings);
    const auto is_the_same = [this](emu::Stepper& stepper) { return ends_as_drawn(stepper); };
    const emu::Finding failure{.verdict = emu::Verdict::kWrong, .threads = run_.threads};
    return with_witness(
        input.as_stepping(),
        emu::shrink(zbuffer_problem(module_, input), failure, run_, is_the_same, progress_).value_or(run_));
  }

 private:
  bool ends_as_drawn(emu::Stepper& stepper) const {
    const auto [depth, colour] = zbuffer_result(stepper.executor().device(), 0);
    return stepper.failure() && cell_from_results(bits_of(depth), colour) == drawn_;
  }

  /// Keeps the run if these threads alone leave the same pixel.
  bool repeat(const Landings& landings) {
    EmulatorDrawer::LaunchTraces own(traces_.size());
    for (size_t launch = 0; launch < own.size(); ++launch) {
      for (const emu::TracedAccess& access : traces_[launch]) {
        const auto found = std::ranges::find(landings, access.thread, &Landing::thread);
        if (found != landings.end())
          own[launch].push_back({static_cast<uint64_t>(found - landings.begin()), access.store});
      }
    }
    std::vector<uint32_t> threads(landings.size());
    std::iota(threads.begin(), threads.end(), 0);
    const TaskProblem problem = zbuffer_problem(module_, input_of(landings));
    emu::Stepper stepper(problem, threads, progress_);
    emu::replay(stepper, own);
    if (!ends_as_drawn(stepper)) return false;
    run_ = {threads, stepper.moves()};
    return true;
  }

  emu::ModulePtr module_;
  EmulatorDrawer::LaunchTraces traces_;
  Cell drawn_;
  Progress& progress_;
  emu::Witness run_;
};

}  // namespace

std::optional<PixelSchedule> schedule_of(Renderer& renderer, const Inspection& pixel) {
  const Frame& frame = renderer.frame();
  const RasterRequest& request = frame.request;
  Progress& progress = renderer.backend().progress();
  const emu::ModulePtr module = request.test == kOwnTest ? request.module : module_of(request.test, progress);
  if (request.is_emulated || renderer.backend().abilities().simulates_races) {
    const Landings landings = landings_on(pixel, kMostLandings);
    std::vector<uint64_t> threads(landings.size());
    std::ranges::transform(landings, threads.begin(), &Landing::thread);
    EmulatorDrawer::LaunchTraces trace =
        renderer.rasteriser().fragments().trace_threads(request, frame.run, landings[0].batch, threads);
    if (auto steps = Reconstruction(module, std::move(trace), pixel.drawn, progress).shortest(landings))
      return PixelSchedule{*steps, true};
  }
  const ZbufferInput input = input_of(landings_on(pixel, 3));
  constexpr emu::SearchBudget kBrief{1'000'000, 200'000, 40};
  const emu::Report report = emu::check(zbuffer_problem(module, input), kBrief, progress);
  if (!report.witness) return std::nullopt;
  return PixelSchedule{with_witness(input.as_stepping(), report.witness->witness), false};
}

}  // namespace pixelrace
