#include "cuda/emulator/explore/witness.hpp"

#include <algorithm>

namespace pixelrace::emu {
namespace {

constexpr int kMostStepsToAnAccess = 200;

class Replayer {
 public:
  Replayer(Stepper& stepper, size_t launch) : stepper_(stepper), launch_(launch) {}

  void repeat(const TracedAccess& access) {
    const auto thread = static_cast<uint32_t>(access.thread);
    const size_t seen = stepper_.events().size();
    if (access.store == 0) return step_until(thread, [&] { return has_read_since(seen, thread); });
    step_until(thread, [&] { return oldest_store(thread) != nullptr; });
    if (const Write* write = oldest_store(thread)) stepper_.apply({thread, Move::Kind::kLand, write->number});
  }

  void end_launch() {
    for (const uint32_t thread : stepper_.shown()) {
      step_until(thread, [] { return false; });
      while (const Write* write = oldest_store(thread))
        stepper_.apply({thread, Move::Kind::kLand, write->number});
    }
  }

 private:
  bool goes_on() const { return !stepper_.is_over() && stepper_.executor().launch_index() == launch_; }

  template <class Condition>
  void step_until(uint32_t thread, const Condition& is_there) {
    for (int steps = 0; steps < kMostStepsToAnAccess && goes_on() && !is_there(); ++steps) {
      if (stepper_.executor().thread(thread) == nullptr || stepper_.movable(thread) == nullptr) return;
      stepper_.apply({.thread = thread, .holds = true});
      // In the WarpExecutor, stores to shared memory are never late.
      for (const Write* write = oldest_store(thread); write != nullptr && !is_far(write->access.address);
           write = oldest_store(thread))
        stepper_.apply({thread, Move::Kind::kLand, write->number});
    }
  }

  bool has_read_since(size_t seen, uint32_t thread) const {
    return std::ranges::any_of(std::span(stepper_.events()).subspan(seen), [&](const Event& event) {
      return event.thread == thread && !event.is_input && is_far(event.address) &&
             (event.kind == Event::Kind::kRead || event.kind == Event::Kind::kAtomic);
    });
  }

  const Write* oldest_store(uint32_t thread) const {
    const std::vector<Write>& held = stepper_.executor().memory().held();
    const auto found = std::ranges::find(held, thread, [](const Write& write) { return write.epoch.thread; });
    return found == held.end() || !goes_on() ? nullptr : &*found;
  }

  Stepper& stepper_;
  size_t launch_;
};

}  // namespace

void replay(Stepper& stepper, std::span<const std::vector<TracedAccess>> trace) {
  for (size_t launch = 0; launch < trace.size(); ++launch) {
    Replayer replayer(stepper, launch);
    for (const TracedAccess& access : trace[launch]) replayer.repeat(access);
    replayer.end_launch();
  }
  stepper.finish();
}

}  // namespace pixelrace::emu
