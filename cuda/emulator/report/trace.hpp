// A stepper's state and its past, in a student's words.
#pragma once

#include "cuda/emulator/explore/stepper.hpp"

namespace pixelrace::ptx {

struct Story {
  struct Beat {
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
  struct Actor {
    uint32_t thread;
    std::string role;
    /// Empty while it is ready.
    std::string waits_for;
    /// The line that it runs next, or 0.
    int line;
    bool can_step;
    /// How many writes its next read could miss.
    int most_lag;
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
  std::vector<Actor> actors;
  std::vector<Cell> memory;
  std::vector<HeldStore> held;
  std::vector<Beat> beats;
  Witness witness;
  bool is_over = false;
  std::optional<Failure> failure;
  std::string printed;

  /// Who is who, and who did what, as a paragraph.
  std::string told() const;
};

Story tell(Stepper& stepper);

}  // namespace pixelrace::ptx
