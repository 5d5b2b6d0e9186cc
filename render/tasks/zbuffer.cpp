#include "render/tasks/zbuffer.hpp"

#include <cmath>

#include "cuda/base/random.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace::emu::zbuffer {
namespace {

constexpr SearchBudget kForFewRivals{
    .for_all_schedules = 1'500'000, .for_random_ones = 200'000, .most_random_ones = 40};
constexpr SearchBudget kForCrowds{
    .for_all_schedules = 200'000, .for_random_ones = 600'000, .most_random_ones = 20};

/// They differ in every channel, so that a colour made of two of them is neither.
constexpr std::array<Colour, 3> kRivalColours{{{230, 60, 50}, {40, 200, 90}, {70, 110, 250}}};

Colour any_colour(Random& random) { return colour_from(static_cast<Rgb>(random.bits())); }

/// The rivals are on pixel 0, `apart` threads from each other. Each thread between has a pixel to itself.
Input contest(const std::vector<float>& depths, uint32_t apart, uint32_t block_threads) {
  Input input{.block_threads = block_threads};
  Random random(apart);
  for (size_t thread = 0; thread <= (depths.size() - 1) * apart; ++thread) {
    if (thread % apart == 0) {
      input.fragments.push_back({0, depths[thread / apart], kRivalColours.at(thread / apart)});
    } else {
      input.fragments.push_back(
          {input.pixels++, static_cast<float>(1 + random.below(90)), any_colour(random)});
    }
  }
  return input;
}

struct Trial {
  Input input;
  SearchBudget budget;
};

std::vector<Trial> trials() {
  std::vector<Trial> all;
  const auto add = [&](const std::vector<float>& depths, uint32_t apart, uint32_t block_threads) {
    all.push_back({contest(depths, apart, block_threads), kForFewRivals});
  };
  const std::vector<std::vector<float>> pairs{{40, 10}, {10, 40}, {25, 25}};
  add({10}, 1, 32);
  for (const std::vector<float>& depths : pairs) add(depths, 1, 32);
  // In two blocks, and then in two warps of one block.
  for (const uint32_t block_threads : {32, 64}) {
    for (const std::vector<float>& depths : pairs) add(depths, kLanes, block_threads);
  }
  add({std::nextafter(1.5F, 2.0F), 1.5F}, 1, 32);
  add({1.5F, std::nextafter(1.5F, 2.0F)}, 1, 32);
  add({25, 40, 10}, 1, 32);
  add({10, 25, 10}, 1, 32);
  for (const Input& input : {crowd(70, 300, 96), crowd(200, 37, 64), crowd(600, 150, 256)})
    all.push_back({input, kForCrowds});
  return all;
}

}  // namespace

Input crowd(uint32_t fragments, int32_t pixels, uint32_t block_threads) {
  Input input{.pixels = pixels, .block_threads = block_threads};
  Random random(fragments);
  for (uint32_t i = 0; i < fragments; ++i) {
    Fragment fragment{static_cast<int32_t>(random.below(pixels)),
                      static_cast<float>(std::pow(10.0, random.between(-3, 6))), any_colour(random)};
    if (fragment.pixel == 1) fragment.pixel = pixels - 1;
    const uint32_t oddity = random.below(8);
    if (oddity == 0) fragment.colour.fill(random.below(2) * 255);
    if (oddity <= 2 && i > 0) fragment.pixel = input.fragments.back().pixel;
    if (oddity == 1 && i > 0) fragment.z = input.fragments.back().z;
    input.fragments.push_back(fragment);
  }
  return input;
}

Checked check(const ModulePtr& module, Progress& progress) {
  const std::vector<Trial> all = trials();
  progress.begin("Checking", all.size());
  Trials tried;
  for (const auto& [input, budget] : all) {
    if (auto report = tried.run(problem_of(module, input), input.fragments.size(), budget, progress))
      return {std::move(*report), input};
  }
  return {tried.passed("pixel"), std::nullopt};
}

}  // namespace pixelrace::emu::zbuffer
