#include "render/lab/five_threads.hpp"

#include <algorithm>
#include <vector>

#include "cuda/device/buffer.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

constexpr std::array kNaiveProgram{"seen = pixel;", "if (depth < seen)", "  pixel = depth;"};
constexpr std::array kAtomicProgram{"seen = atomicMin(&pixel, depth);"};
constexpr int kOrders = 120, kRepeats = 100;

Outcomes run_contest(Backend& backend, const std::vector<uint32_t>& depths, bool across_blocks, bool atomic,
                     uint64_t seed) {
  std::vector<uint32_t> pixels(depths.size() / Contest::kThreads, kStartingDepth);
  Buffer<uint32_t> depth_buffer(backend), pixel_buffer(backend);
  Buffer<uint8_t> rgb(backend);
  const size_t bytes = pixels.size() * sizeof(uint32_t);
  backend.upload(pixel_buffer.reserve(pixels.size()), pixels.data(), bytes);
  backend.run_contest({depth_buffer.mirror(depths), static_cast<uint32_t>(pixels.size()), across_blocks,
                       atomic, seed,
                       Target{.depth = pixel_buffer.data(), .rgb = rgb.reserve(3 * pixels.size())}});
  backend.download(pixels.data(), pixel_buffer.data(), bytes);
  Outcomes outcomes;
  for (const uint32_t depth : pixels) ++outcomes[depth];
  return outcomes;
}

}  // namespace

Depths to_depths(const std::array<double, Contest::kThreads>& setting) {
  Depths depths{};
  std::transform(setting.begin(), setting.end(), depths.begin(),
                 [](double depth) { return static_cast<uint32_t>(depth); });
  return depths;
}

Stepper::Stepper(const Depths& depths, bool atomic, std::string_view schedule) : atomic_(atomic) {
  check_schedule(schedule, threads_.size());
  for (size_t i = 0; i < depths.size(); ++i) threads_[i] = {depths[i]};
  for (const char move : schedule) {
    if (move == 'w') {
      step_warp();
    } else {
      step(threads_[move - '0']);
    }
  }
}

std::span<const char* const> Stepper::program() const {
  if (atomic_) return kAtomicProgram;
  return kNaiveProgram;
}

uint32_t Stepper::right_answer() const {
  uint32_t least = kStartingDepth;
  for (const Thread& thread : threads_) least = std::min(least, thread.depth);
  return least;
}

bool Stepper::all_done() const {
  return std::all_of(threads_.begin(), threads_.end(),
                     [this](const Thread& thread) { return is_done(thread); });
}

void Stepper::step(Thread& thread) {
  if (is_done(thread)) return;
  const size_t line = thread.line++;
  if (line == 0) thread.seen = pixel_;
  if (atomic_) pixel_ = std::min(pixel_, thread.depth);
  if (line == 1 && thread.depth >= *thread.seen) thread.line = program().size();
  if (line == 2) pixel_ = thread.depth;
}

/// The threads that are furthest behind take their line together.
void Stepper::step_warp() {
  size_t line = program().size();
  for (const Thread& thread : threads_) line = std::min(line, thread.line);
  for (size_t i = 0; i < threads_.size(); ++i) {
    // Atomics queue up in lane order. Of plain stores the first lane's stays, as on an H100.
    Thread& thread = threads_[atomic_ ? i : threads_.size() - 1 - i];
    if (thread.line == line) step(thread);
  }
}

ContestResults run_contests(Backend& backend, const Depths& depths, uint64_t seed) {
  std::vector<uint32_t> given, all;
  std::array<size_t, Contest::kThreads> order{0, 1, 2, 3, 4};
  for (int round = 0; round < kOrders * kRepeats; ++round) {
    given.insert(given.end(), depths.begin(), depths.end());
    for (const size_t thread : order) all.push_back(depths[thread]);
    std::next_permutation(order.begin(), order.end());
  }
  ContestResults results{.depths = depths, .simulated = backend.abilities().simulates_races};
  for (const bool across_blocks : {false, true}) {
    const size_t i = across_blocks ? 1 : 0;
    results.given_order[i] = run_contest(backend, given, across_blocks, false, seed);
    results.all_orders[i] = run_contest(backend, all, across_blocks, false, seed);
    results.all_orders_atomic[i] = run_contest(backend, all, across_blocks, true, seed);
  }
  return results;
}

}  // namespace pixelrace
