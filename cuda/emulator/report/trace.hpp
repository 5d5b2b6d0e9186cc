// A trace is a stepper's state and its past, in a student's words.
#pragma once

#include "cuda/emulator/explore/stepper.hpp"

namespace pixelrace::emu {

struct Trace {
  struct Step {
    uint32_t thread;
    int line;
    /// The text is such as "reads inf from depth[0]".
    std::string text;
    Event::Kind kind;
    /// The step read an input, which no schedule changes.
    bool is_input;
    /// It took this many single moves to get here.
    uint64_t position;
    /// An access has the name of its element here, such as "depth[0]".
    std::string place;
  };
  struct ThreadState {
    uint32_t thread;
    std::string role;
    /// This is empty while the thread is ready.
    std::string waits_for;
    /// The thread runs this line next. It is 0 once the thread has ended.
    int line;
    bool can_step;
    /// The thread's next read could miss this many writes.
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
  SourcePtr source;
  std::vector<ThreadState> threads;
  std::vector<Cell> memory;
  std::vector<HeldStore> held;
  std::vector<Step> steps;
  Witness witness;
  bool is_over = false;
  std::optional<Finding> failure;
  std::string printed;

  /// Says in one paragraph what each thread works on, and what it did.
  std::string account() const;
};

Trace trace_of(Stepper& stepper);

}  // namespace pixelrace::emu
