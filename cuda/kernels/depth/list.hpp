// The table of depth tests. The flags, the panels, the scene file and both back ends follow it.
// CMake includes every file of this folder, so a new test is its file and one line here.
#pragma once

#include <stdexcept>
#include <string_view>
#include <tuple>

#include "generated/depth_test_files.hpp"

namespace pixelrace {

// clang-format off
inline constexpr std::tuple kDepthTests{
    depth_tests::kNone,
    depth_tests::kNaive,
    depth_tests::kVolatile,
    depth_tests::kAtomicDepth,
    depth_tests::kLock,
    depth_tests::kCas,
    depth_tests::kTwoPass,
    depth_tests::kAtomicPlain,
    depth_tests::kAtomic,
};
// clang-format on

/// A row of the table. Its place there means nothing but the order of menus.
enum class DepthTest : uint8_t {};

inline constexpr std::array kDepthTestFacts =
    std::apply([](const auto&... entry) { return std::array{entry.facts...}; }, kDepthTests);
inline constexpr std::array kDepthTestNames =
    std::apply([](const auto&... entry) { return std::array{entry.facts.name...}; }, kDepthTests);

constexpr const DepthTestFacts& facts_of(DepthTest test) {
  return kDepthTestFacts[static_cast<size_t>(test)];
}
constexpr const char* name_of(DepthTest test) { return facts_of(test).name; }
constexpr bool is_racy(DepthTest test) { return !facts_of(test).race.empty(); }

/// For names in the source. What a user types goes through its Setting.
constexpr DepthTest test_named(std::string_view name) {
  for (size_t row = 0; row < kDepthTestNames.size(); ++row) {
    if (name == kDepthTestNames[row]) return static_cast<DepthTest>(row);
  }
  throw std::logic_error("there is no such depth test");
}

constexpr bool can_be_acted_out(const DepthTestFacts& test) {
  return test.race.empty() || test.arrays == (kDepthArray | kRgbArray);
}
static_assert(std::apply([](const auto&... entry) { return (can_be_acted_out(entry.facts) && ...); },
                         kDepthTests),
              "the steps of a race work on the depths and the colours alone");

/// The two sides of the toggle.
constexpr DepthTest kNaiveTest = test_named("naive"), kAtomicTest = test_named("atomic");

/// Calls `launch` with each pass of the test.
template <class Launch>
void launch_depth_test(DepthTest test, const DrawPoints& draw, const Launch& launch) {
  const auto launch_if_chosen = [&](const auto& entry) {
    if (std::string_view(entry.facts.name) == name_of(test)) entry.launch_passes(draw, launch);
  };
  std::apply([&](const auto&... entry) { (launch_if_chosen(entry), ...); }, kDepthTests);
}

}  // namespace pixelrace
