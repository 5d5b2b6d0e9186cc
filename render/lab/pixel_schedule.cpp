#include "render/lab/pixel_schedule.hpp"

#include <algorithm>
#include <numeric>

#include "cuda/emulator/explore/replay.hpp"
#include "cuda/emulator/explore/shrink.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace {
namespace {

using Rivals = std::vector<Landing>;

constexpr size_t kMostRivals = 64;

/// Gives at most `most` landings, by thread. Those that left a byte on the pixel are kept first, then the nearest.
Rivals rivals_on(const Inspection& pixel, size_t most) {
  Rivals rivals = pixel.landings;
  const auto bytes_left = [&](const Landing& landing) {
    const Cell same = ~(landing.cell ^ pixel.drawn);
    return (depth_of(same) == ~0U ? 3 : 0) + (red(same) == 255) + (green(same) == 255) + (blue(same) == 255);
  };
  std::stable_sort(rivals.begin() + 1, rivals.end(),
                   [&](const Landing& a, const Landing& b) { return bytes_left(a) > bytes_left(b); });
  std::erase_if(rivals, [&](const Landing& landing) { return landing.batch != pixel.landings[0].batch; });
  rivals.resize(std::min(rivals.size(), most));
  std::ranges::sort(rivals, {}, &Landing::thread);
  return rivals;
}

ZbufferInput input_of(const Rivals& rivals) {
  ZbufferInput input;
  for (const Landing& landing : rivals)
    input.fragments.push_back({0, float_of(depth_of(landing.cell)), colour_of(landing.cell)});
  return input;
}

class Reconstruction {
 public:
  Reconstruction(emu::ModulePtr module, EmulatorDrawer::LaunchTraces trace, Cell drawn, Progress& progress)
      : module_(std::move(module)), traces_(std::move(trace)), drawn_(drawn), progress_(progress) {}

  std::optional<Stepping> shortest(Rivals rivals) {
    if (!repeat(rivals)) return std::nullopt;
    const Cell nearest = std::ranges::min(rivals, {}, &Landing::cell).cell;
    for (size_t i = rivals.size(); i-- > 0;) {
      Rivals fewer = rivals;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (rivals[i].cell != nearest && repeat(fewer)) rivals = std::move(fewer);
    }
    const ZbufferInput input = input_of(rivals);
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
  bool repeat(const Rivals& rivals) {
    EmulatorDrawer::LaunchTraces own(traces_.size());
    for (size_t launch = 0; launch < own.size(); ++launch) {
      for (const emu::TracedAccess& access : traces_[launch]) {
        const auto found = std::ranges::find(rivals, access.thread, &Landing::thread);
        if (found != rivals.end())
          own[launch].push_back({static_cast<uint64_t>(found - rivals.begin()), access.store});
      }
    }
    std::vector<uint32_t> threads(rivals.size());
    std::iota(threads.begin(), threads.end(), 0);
    const TaskProblem problem = zbuffer_problem(module_, input_of(rivals));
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
  const emu::ModulePtr module = request.test == kOwnTest
                                    ? request.module
                                    : compile_depth_test(source_of(request.test), progress).module;
  if (request.is_emulated || renderer.backend().abilities().simulates_races) {
    const Rivals rivals = rivals_on(pixel, kMostRivals);
    std::vector<uint64_t> threads(rivals.size());
    std::ranges::transform(rivals, threads.begin(), &Landing::thread);
    EmulatorDrawer::LaunchTraces trace =
        renderer.rasteriser().fragments().follow(request, frame.run, rivals[0].batch, threads);
    if (auto steps = Reconstruction(module, std::move(trace), pixel.drawn, progress).shortest(rivals))
      return PixelSchedule{*steps, true};
  }
  const ZbufferInput input = input_of(rivals_on(pixel, 3));
  constexpr emu::SearchBudget kBrief{1'000'000, 200'000, 40};
  const emu::Report report = emu::check(zbuffer_problem(module, input), kBrief, progress);
  if (!report.witness) return std::nullopt;
  return PixelSchedule{with_witness(input.as_stepping(), report.witness->witness), false};
}

}  // namespace pixelrace
