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
    /// It has read this value, or left it there.
    std::string value;
    /// The element is in the shared memory of this block.
    std::optional<uint32_t> block;
    /// A write replaces that of this earlier step, which came after its own thread's read.
    std::optional<size_t> overwrites;
    bool is_overwritten = false;

    bool reads() const { return kind == Event::Kind::kRead || kind == Event::Kind::kStaleRead; }
    bool changes_memory() const {
      return kind == Event::Kind::kWrite || kind == Event::Kind::kLanding || kind == Event::Kind::kAtomic;
    }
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
    /// There is one for each of the trace's variables, which is empty until the thread has a value for it.
    std::vector<std::string> values;
  };
  struct Cell {
    std::string name, value;
    /// The last step has touched it, or a thread is about to.
    bool is_current = false;
    /// These are the components of an element that is a vector of bytes.
    std::vector<uint8_t> bytes;
    /// It is in the shared memory of this block.
    std::optional<uint32_t> block;

    bool is_touched_by(const Step& step) const { return step.place == name && step.block == block; }
  };
  struct HeldStore {
    uint32_t thread, number;
    Cell cell;
  };

  std::string launch;
  SourcePtr source;
  std::vector<ThreadState> threads;
  /// These are the threads' own variables or, where those are not known, the buffers that they have read.
  std::vector<std::string> variables;
  bool knows_variables = false;
  /// The launch has more threads than are shown.
  bool has_hidden_threads = false;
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
/// Gives a value as the stepper shows it.
std::string text_of_number(Word bits, Word unwritten, Type type);

/// `watched` is the trace's problem, with a module that watches its variables. Watching can change what a
/// compiler's passes do, so the trace gets the values only if that run turns out the same.
void add_variables(Trace& trace, const Problem& watched, Progress& progress);

}  // namespace pixelrace::emu
