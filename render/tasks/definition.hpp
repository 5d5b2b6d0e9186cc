// What a task declares, as a teacher describes it. docs/writing-tasks.md has its stored form.
#pragma once

#include <map>
#include <memory>

#include "cuda/emulator/device/device.hpp"

namespace pixelrace {

/// A member of the task's struct: a parameter or, if its type ends in a star, a buffer.
struct TaskField {
  std::string name, type, help;
  /// Only a parameter has these.
  double value = 0, low = 0, high = 0;
  /// A buffer's count is a product of numbers, parameters, `block` and `blocks`.
  std::string count;
  /// CUDA expressions for its element `i`, from the struct `t`. One with `right` is a result.
  std::string start, right, tolerance;

  bool is_buffer() const { return type.ends_with('*'); }
  bool is_read_only() const { return type.starts_with("const "); }
  /// In a picture it takes the picture's size or the scene's time, and so has no slider.
  bool follows_the_scene() const {
    return !is_buffer() && (name == "width" || name == "height" || name == "time");
  }
  bool is_whole() const { return !element().type.is_float(); }
  /// The element is unknown for a type that a task cannot have.
  emu::Element element() const;
  bool operator==(const TaskField&) const = default;
};

struct EntryPoint {
  std::string name;
  /// A count for each axis.
  std::vector<std::string> threads;
  bool is_optional = false;

  bool operator==(const EntryPoint&) const = default;
};

/// An axis of a task's picture runs from 0 to its end, which is a CUDA expression.
struct TaskAxis {
  std::string label, end;

  bool operator==(const TaskAxis&) const = default;
};

struct TaskDefinition {
  std::string name, struct_name;
  std::vector<TaskField> fields;
  std::vector<EntryPoint> entries;
  /// Device functions for the expressions.
  std::string code;
  /// A buffer with an element for each pixel, or an expression.
  std::string picture;
  /// A picture has no axes, or one across and one up.
  std::vector<TaskAxis> axes;
  std::string block = "256", size = "256x192";
  /// These setups are checked, the smallest first, and the last member is timed on a GPU.
  std::vector<std::string> checks;
  std::string timed;
  /// A scene stores only the name of a built-in task.
  bool is_built_in = false;

  /// Gives null if there is no such field.
  const TaskField* field(std::string_view wanted) const;
  /// Whether the first launch has a thread for each pixel.
  bool covers_the_picture() const;
  /// The shapes that a right kernel is known to suit, the smallest first.
  std::vector<std::string> checked_blocks() const;
  bool operator==(const TaskDefinition&) const = default;
};

using TaskValues = std::map<std::string, double, std::less<>>;

/// One input of a task: a value for each parameter, and the shape of the blocks.
struct TaskSetup {
  TaskValues values;
  emu::Dimensions block;

  /// For an entry point with fewer axes than the block, the block is laid out in a row.
  emu::Dimensions block_of(const EntryPoint& entry) const;
};

/// Values for some of a task's parameters, and perhaps a shape for its blocks.
struct Overrides {
  std::vector<std::pair<std::string, double>> values;
  std::optional<emu::Dimensions> block;
};

/// Reads "N", "NxM" or "NxMxK". This and the next three throw UsageError.
emu::Dimensions parse_dimensions(std::string_view text);
/// Reads such as "n=200, block=64".
Overrides parse_overrides(std::string_view text);
/// Whatever is not overridden is the task's own.
TaskSetup setup_with(const TaskDefinition& task, const Overrides& overrides);
inline TaskSetup parse_setup(const TaskDefinition& task, std::string_view text) {
  return setup_with(task, parse_overrides(text));
}
/// Lists the values that have sliders, and differ from the task's own.
std::string to_text(const TaskDefinition& task, const TaskValues& values);
/// Lists all of the setup, as parse_setup reads it.
std::string to_text(const TaskSetup& setup);

/// These throw UsageError for a count that makes no sense or is too large.
uint64_t count_of(const TaskDefinition& task, const TaskSetup& setup, std::string_view product);
emu::Dimensions grid_of(const TaskDefinition& task, const TaskSetup& setup, const EntryPoint& entry);

/// Throws UsageError if its buffers or its launches are past a limit.
void check_size(const TaskDefinition& task, const TaskSetup& setup, uint64_t most_threads);
/// Throws UsageError for whatever can be found wrong without a compiler.
void validate(const TaskDefinition& task);

}  // namespace pixelrace
