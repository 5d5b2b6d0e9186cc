// A stepper's state and its past, in a student's words.
#pragma once

#include "cuda/emulator/explore/stepper.hpp"

namespace pixelrace::emu {

struct Trace {
  struct Step {
    uint32_t thread;
    int line;
    /// Such as "reads inf from depth[0]".
    std::string text;
    Event::Kind kind;
    /// It read an input, which no schedule changes.
    bool is_input;
    /// How many single moves it took to get there.
    uint64_t position;
    /// Of an access, such as "depth[0]".
    std::string place;
  };
  struct ThreadState {
    uint32_t thread;
    std::string role;
    /// Empty while it is ready.
    std::string waits_for;
    /// The line that it runs next, or 0.
    int line;
    bool can_step;
    /// How many writes its next read could miss.
    int max_staleness;
    bool stores_next;
  };
  struct Cell {
    std::string name, value;
  };
  struct HeldStore {
    uint32_t thread, number;
    Cell cell;
  };

  std::string launch;
  std::vector<ThreadState> threads;
  std::vector<Cell> memory;
  std::vector<HeldStore> held;
  std::vector<Step> steps;
  Witness witness;
  bool is_over = false;
  std::optional<Finding> failure;
  std::string printed;

  /// Who is who, and who did what, as a paragraph.
  std::string account() const;
};

Trace trace_of(Stepper& stepper);

}  // namespace pixelrace::emu
