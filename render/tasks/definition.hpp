// A task as a teacher describes it. docs/writing-tasks.md has its stored form.
#pragma once

#include <map>
#include <memory>

#include "cuda/emulator/device/address_space.hpp"

namespace pixelrace::emu {

/// A member of the task's struct: a parameter or, if its type ends in a star, a buffer.
struct Field {
  std::string name, type, help;
  /// Of a parameter.
  double value = 0, low = 0, high = 0;
  /// Of a buffer: a product of numbers, parameters, `block` and `blocks`.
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
  /// Unknown for a type that a task cannot have.
  Element element() const;
  bool operator==(const Field&) const = default;
};

struct EntryPoint {
  std::string name;
  /// A count for each axis.
  std::vector<std::string> threads;
  bool is_optional = false;

  bool operator==(const EntryPoint&) const = default;
};

struct Task {
  std::string name, struct_name;
  std::vector<Field> fields;
  std::vector<EntryPoint> entries;
  /// Device functions for the expressions.
  std::string code;
  /// A buffer with an element for each pixel, or an expression.
  std::string picture;
  std::string block = "256", size = "256x192";
  /// Setups: those that are checked, the smallest first, and the one that is timed on a GPU.
  std::vector<std::string> checks;
  std::string timed;
  /// A scene then stores only its name.
  bool is_built_in = false;

  /// Null if there is none.
  const Field* field(std::string_view wanted) const;
  /// Its first launch has a thread for each pixel.
  bool covers_the_picture() const;
  /// What a kernel may use without declaring it.
  std::string declarations() const;
  /// What is launched, and how it is checked, in a sentence or two.
  std::string launches_in_words() const;
  /// The shapes that a right kernel is known to suit, the smallest first.
  std::vector<std::string> checked_blocks() const;
  bool operator==(const Task&) const = default;
};

/// A task never changes, so scenes share it. They compare by what it holds.
struct TaskPtr : std::shared_ptr<const Task> {
  TaskPtr() = default;
  explicit TaskPtr(Task task) : shared_ptr(std::make_shared<const Task>(std::move(task))) {}

  bool operator==(const TaskPtr& other) const {
    return get() == other.get() || (*this && other && **this == *other);
  }
};

using Values = std::map<std::string, double, std::less<>>;

/// One input of a task: a value for each parameter, and the shape of the blocks.
struct Setup {
  Values values;
  Dimensions block;

  /// Of an entry point with fewer axes than the block, the block is laid out in a row.
  Dimensions block_of(const EntryPoint& entry) const;
};

/// From "n=200, block=64"; the rest are the task's own. Throws UsageError.
Setup parse_setup(const Task& task, std::string_view text);
/// Those of the values that have sliders, and differ from the task's own.
std::string to_text(const Task& task, const Values& values);
/// All of it, as parse_setup reads it.
std::string to_text(const Setup& setup);

/// These throw UsageError for a count that makes no sense or is too large.
uint64_t count_of(const Task& task, const Setup& setup, std::string_view product);
Dimensions grid_of(const Task& task, const Setup& setup, const EntryPoint& entry);

/// Throws UsageError if its buffers or its launches are past a limit.
void check_size(const Task& task, const Setup& setup, uint64_t most_threads);
/// Throws UsageError for whatever can be found wrong without a compiler.
void validate(const Task& task);

}  // namespace pixelrace::emu
