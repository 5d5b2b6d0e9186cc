// The input on which a check failed, with what the kernel made of it and what it should have.
#pragma once

#include <set>

#include "cuda/emulator/explore/stepper.hpp"

namespace pixelrace {

struct TaskProblem;

struct ResultValue {
  std::string text;
  Rgb colour = 0;
  /// A vector has its first wrong part here.
  double number = 0;
};

/// An element of a result.
struct ResultCell {
  size_t index;
  emu::Word address;
  ResultValue start, yours, expected;
  double tolerance = 0;
  bool is_wrong = false, is_unwritten = false;
  /// These threads wrote it, in the last launch that did. They are sorted.
  std::vector<uint32_t> writers;
  size_t launch = 0;
  bool has_plain_store = false;

  /// Atomics are meant to share an element.
  bool has_several_writers() const { return writers.size() > 1 && has_plain_store; }
};

/// The part of a result around its first wrong element.
struct ResultGrid {
  std::string name;
  /// The whole result is a picture of this width. It is 0 for a list.
  size_t picture_width = 0;
  bool has_colours = false;
  /// The result is worked out from what its buffer starts as.
  bool is_also_input = false;
  size_t element_bytes = 0, columns = 1, wrong = 0, count = 0;
  /// They are in rows of `columns`.
  std::vector<ResultCell> cells;

  /// Chooses the cells, and gives each its index and its address. Call it once the sizes are set.
  void cut_around(size_t index, emu::Word start);
  /// Gives such as "pixel (3, 1)" or "bins[32]".
  std::string name_of(const ResultCell& cell) const;
};

struct FailingCase {
  /// The input is in a few words, such as "n=200, block=64".
  std::string input;
  ResultGrid results;
  /// These launches have their shapes alone.
  std::vector<emu::Launch> launches;
  /// Each pair is a thread and its launch. Such a thread has faulted, and the others have gone on without it.
  std::set<std::pair<uint32_t, size_t>> faulted;
  /// The run could not go on, as after a hang. The results are as they were then.
  bool is_cut_short = false;
  std::string printed;
};

/// Repeats the run that failed. Gives nothing if the problem has no results to show, or they come out right.
std::optional<FailingCase> failing_case_of(const TaskProblem& problem, const emu::Witness& witness,
                                           Progress& progress);

}  // namespace pixelrace
