#include "render/tasks/zbuffer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cuda/base/random.hpp"
#include "cuda/kernels/depth/launches.hpp"
#include "cuda/kernels/depth/sources.hpp"

namespace pixelrace {
namespace {

constexpr emu::SearchBudget kForFewFragments{
    .for_all_schedules = 1'500'000, .for_random_ones = 200'000, .most_random_ones = 40};
constexpr emu::SearchBudget kForManyFragments{
    .for_all_schedules = 200'000, .for_random_ones = 600'000, .most_random_ones = 20};

/// They differ in every channel, so that a colour made of two of them is neither.
constexpr std::array<Rgb, 3> kDistinctColours{0xE63C32, 0x28C85A, 0x466EFA};

Rgb any_colour(Random& random) { return random.bits() & 0xFFFFFF; }

/// The given depths are on pixel 0, `apart` threads from each other. Each thread between has a pixel to
/// itself.
ZbufferInput fragments_on_one_pixel(const std::vector<float>& depths, uint32_t apart,
                                    uint32_t block_threads) {
  ZbufferInput input{.block_threads = block_threads};
  Random random(apart);
  for (size_t thread = 0; thread <= (depths.size() - 1) * apart; ++thread) {
    if (thread % apart == 0) {
      input.fragments.push_back({0, depths[thread / apart], kDistinctColours.at(thread / apart)});
    } else {
      input.fragments.push_back(
          {input.pixels++, static_cast<float>(1 + random.below(90)), any_colour(random)});
    }
  }
  return input;
}

struct Trial {
  ZbufferInput input;
  emu::SearchBudget budget;
};

std::vector<Trial> trials() {
  std::vector<Trial> all;
  const auto add = [&](const std::vector<float>& depths, uint32_t apart, uint32_t block_threads) {
    all.push_back({fragments_on_one_pixel(depths, apart, block_threads), kForFewFragments});
  };
  const std::vector<std::vector<float>> pairs{{40, 10}, {10, 40}, {25, 25}};
  add({10}, 1, 32);
  for (const std::vector<float>& depths : pairs) add(depths, 1, 32);
  // In two blocks, and then in two warps of one block.
  for (const uint32_t block_threads : {32, 64}) {
    for (const std::vector<float>& depths : pairs) add(depths, emu::kLanes, block_threads);
  }
  add({std::nextafter(1.5F, 2.0F), 1.5F}, 1, 32);
  add({1.5F, std::nextafter(1.5F, 2.0F)}, 1, 32);
  add({25, 40, 10}, 1, 32);
  add({10, 25, 10}, 1, 32);
  for (const ZbufferInput& input :
       {random_fragments(70, 300, 96), random_fragments(200, 37, 64), random_fragments(600, 150, 256)})
    all.push_back({input, kForManyFragments});
  return all;
}

class ZbufferTask final : public Task {
 public:
  ZbufferTask()
      : Task(Output::kCloud,
             {.name = "zbuffer", .struct_name = "Frame", .entries = {{"draw"}}, .is_built_in = true}) {}

  std::string declarations() const override { return kFrameDeclaration; }
  std::string launches_in_words() const override {
    return "`draw` gets a thread for each fragment. So does `draw2`, if there is one, and then `finish` gets "
           "one for each pixel. Each pixel must end with its nearest depth, and the colour of a fragment at "
           "that depth.";
  }
  const char* passing_schedule_in_words() const override { return "In this order, every pixel ends right."; }

  void validate(const KernelRequest& /*request*/, const Stepping& input) const override {
    for (const TaskFragment& fragment : input.fragments.value()) {
      if (fragment.pixel >= input.pixels)
        throw UsageError(
            fmt::format("step-fragments: expected a pixel below {}, found {}", input.pixels, fragment.pixel));
    }
  }

  emu::Compiled compile(const KernelRequest& request, emu::Build build,
                        const Progress& progress) const override {
    // The built-in tests are compiled already, so that they can be checked where there is no NVRTC.
    if (emu::ModulePtr module = request.macros.empty() ? built_in_module(request.text) : nullptr)
      return {std::move(module)};
    emu::Compiled compiled = Task::compile(request, build, progress);
    check_depth_entry_points(*compiled.module);
    return compiled;
  }

  Checked check(const Submission& kernel) const override {
    const std::vector<Trial> all = trials();
    kernel.progress.begin("Checking", all.size());
    Trials tried;
    for (const auto& [input, budget] : all) {
      if (auto report = tried.run(zbuffer_problem(kernel.module, input), budget, kernel.progress))
        return {std::move(*report), input.as_stepping()};
    }
    return {tried.passed("pixel")};
  }

  TaskProblem problem(const Submission& kernel, const Stepping& input) const override {
    return zbuffer_problem(kernel.module, {input.fragments.value(), static_cast<int32_t>(input.pixels),
                                           static_cast<uint32_t>(input.block_size)});
  }

  std::optional<TaskProblem> workload(Workload purpose, const emu::ModulePtr& module,
                                      Progress& /*progress*/) const override {
    const int32_t fragments = purpose == Workload::kTimed ? 1 << 20 : 4096;
    return zbuffer_problem(module, random_fragments(fragments, fragments / 4, 256));
  }
};

}  // namespace

ZbufferInput random_fragments(uint32_t fragments, int32_t pixels, uint32_t block_threads) {
  ZbufferInput input{.pixels = pixels, .block_threads = block_threads};
  Random random(fragments);
  for (uint32_t i = 0; i < fragments; ++i) {
    TaskFragment fragment{static_cast<int32_t>(random.below(pixels)),
                          static_cast<float>(std::pow(10.0, random.between(-3, 6))), any_colour(random)};
    if (fragment.pixel == 1) fragment.pixel = pixels - 1;
    const uint32_t special_case = random.below(8);
    if (special_case == 0) fragment.colour = random.below(2) * 0xFFFFFF;
    if (special_case <= 2 && i > 0) fragment.pixel = input.fragments.back().pixel;
    if (special_case == 1 && i > 0) fragment.z = input.fragments.back().z;
    input.fragments.push_back(fragment);
  }
  return input;
}

const TaskPtr& zbuffer_task() {
  static const TaskPtr kTask(std::make_shared<ZbufferTask>());
  return kTask;
}

}  // namespace pixelrace
