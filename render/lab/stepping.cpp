#include "render/lab/stepping.hpp"

#include <algorithm>

#include "cuda/kernels/depth/sources.hpp"

namespace pixelrace {
namespace {

constexpr std::array<Rgb, 5> kColours{0xE63C32, 0x28C85A, 0x466EFA, 0xF0B41E, 0xAA50D2};

class ShortMoves {
 public:
  ShortMoves(emu::Stepper& stepper, bool races) : stepper_(stepper), races_(races) {
    next_.fill(races ? kRead : kWrite);
  }

  void move(uint32_t thread) {
    const size_t seen = stepper_.events().size();
    const auto has_read = [&] {
      return std::ranges::any_of(std::span(stepper_.events()).subspan(seen),
                                 [](const emu::Event& event) { return !event.is_input; });
    };
    Phase& phase = next_.at(thread);
    constexpr int kMostSteps = 200;
    for (int steps = 0; steps < kMostSteps && phase != kDone && is_drawing(thread); ++steps) {
      if (phase != kWrite && stepper_.executor().stores_next(*stepper_.movable(thread))) break;
      if (phase == kRead && has_read()) break;
      stepper_.apply({thread});
    }
    phase = phase == kRead ? kCompare : phase == kCompare && is_drawing(thread) ? kWrite : kDone;
  }

  /// Moves the threads that are furthest behind. Of plain stores the first lane's stays, and atomics queue up
  /// in order.
  void move_warp() {
    const Phase phase = std::ranges::min(next_);
    for (uint32_t i = 0; i < next_.size(); ++i) {
      const uint32_t thread = races_ && phase == kWrite ? next_.size() - 1 - i : i;
      if (next_[thread] == phase) move(thread);
    }
  }

  bool has_ended() const { return std::ranges::min(next_) == kDone; }

 private:
  enum Phase : uint8_t { kRead, kCompare, kWrite, kDone };

  bool is_drawing(uint32_t thread) {
    return stepper_.executor().launch_index() == 0 && stepper_.movable(thread) != nullptr;
  }

  emu::Stepper& stepper_;
  bool races_;
  std::array<Phase, kColours.size()> next_{};
};

}  // namespace

std::string_view text_of(const Scene& scene, DepthTest test) {
  return test == kOwnTest ? scene.kernel.text : source_of(test);
}

KernelRequest studied_kernel(const Scene& scene) {
  KernelRequest kernel = scene.kernel;
  kernel.text = text_of(scene, scene.studied_test());
  kernel.task = scene.studied_task();
  return kernel;
}

Stepping input_of(const Lab& lab) {
  Stepping input = lab.stepping;
  if (!input.fragments.value().empty()) return input;
  std::vector<TaskFragment> fragments(kColours.size());
  for (size_t i = 0; i < kColours.size(); ++i)
    fragments[i] = {0, static_cast<float>(lab.depths.at(i)), kColours[i]};
  input.fragments = to_text(fragments);
  return input;
}

void follow_schedule(emu::Stepper& stepper, std::string_view schedule, bool races) {
  ShortMoves moves(stepper, races);
  for (const char move : schedule) move == 'w' ? moves.move_warp() : moves.move(move - '0');
  if (moves.has_ended()) stepper.finish();
}

}  // namespace pixelrace
