// The table of depth tests. The flags, the panels, the scene file and both back ends follow it.
// Each is a plain CUDA file of the zbuffer task in this folder, so a new one is its file and a row here.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace pixelrace {

struct DepthTestFacts {
  const char* name;
  const char* file;
  /// One sentence on how it works, and whether it is right.
  const char* idea;
  /// Some schedule gives a wrong picture, or may.
  bool races = false;
  /// It is the back end's draw_clusters. Its file is only what the lab shows and steps through.
  bool draws_clusters = false;
};

// clang-format off
inline constexpr auto kDepthTestFacts = std::to_array<DepthTestFacts>({
    {"none", "none.cu", "No test at all: the last writer wins. Wrong.", true},
    {"naive", "naive.cu", "Read, compare, write. Another thread can get in between. Wrong.", true},
    {"volatile", "volatile.cu",
     "The same with volatile accesses and fences. They order each access, but the gap is still there. Wrong.", true},
    {"atomic-depth", "atomic_depth.cu",
     "A 32-bit atomicMin on the depth, then a plain store of the colour. The depth is right, the colour is not.", true},
    {"lock", "lock.cu", "A lock for each pixel, with fences, around the test and the writes. Right."},
    {"cas", "cas.cu", "Compare and swap, again until it holds or a nearer point is there. Right."},
    {"two-pass", "two_pass.cu", "All depths first; then only the nearest points write, with ties settled. Right."},
    {"atomic-plain", "atomic_plain.cu", "Depth and colour in one word, and one 64-bit atomicMin for each point. Right."},
    {"atomic", "atomic_plain.cu",
     "The same atomicMin, after skipping what cannot be seen, an early read and merging within the warp. Right, and fast.",
     false, true},
    // This one stays last.
    {"yours", nullptr, "The kernel that you wrote. Check says whether it is right.", true}});
// clang-format on

/// A row of the table. Its place there means nothing but the order of menus.
enum class DepthTest : uint8_t {};

constexpr size_t kBuiltInTests = kDepthTestFacts.size() - 1;

inline constexpr std::array kDepthTestNames = [] {
  std::array<const char*, kDepthTestFacts.size()> names{};
  for (size_t row = 0; row < names.size(); ++row) names[row] = kDepthTestFacts[row].name;
  return names;
}();

constexpr const DepthTestFacts& facts_of(DepthTest test) {
  return kDepthTestFacts[static_cast<size_t>(test)];
}
constexpr const char* name_of(DepthTest test) { return facts_of(test).name; }
constexpr bool is_racy(DepthTest test) { return facts_of(test).races; }

/// For names in the source. What a user types goes through its Setting.
constexpr DepthTest test_named(std::string_view name) {
  for (size_t row = 0; row < kDepthTestNames.size(); ++row) {
    if (name == kDepthTestNames[row]) return static_cast<DepthTest>(row);
  }
  throw std::logic_error("there is no such depth test");
}

/// The two sides of the toggle, and the scene's own kernel.
constexpr DepthTest kNaiveTest = test_named("naive"), kAtomicTest = test_named("atomic"),
                    kOwnTest = test_named("yours");

}  // namespace pixelrace
