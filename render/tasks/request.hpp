// What the user asks of the checker, with each flag's text parsed into its type.
#pragma once

#include <optional>
#include <set>

#include "cuda/base/setting.hpp"
#include "cuda/emulator/compiler/includes.hpp"
#include "cuda/emulator/explore/moves.hpp"
#include "render/tasks/arguments.hpp"
#include "render/tasks/task.hpp"

namespace pixelrace {

/// A text with the value that `kParse` makes of it. An empty text stands for the default value. A bad one is
/// kept with its error, since a scene may hold a setting that its task never reads.
template <auto kParse>
class Parsed final : public ParsedText {
 public:
  using Value = decltype(kParse(std::string_view()));

  Parsed() = default;
  template <std::convertible_to<std::string_view> Text>
  Parsed(const Text& text) {
    assign(text);
  }

  void assign(std::string_view text) override {
    text_ = text;
    error_.reset();
    try {
      value_ = text_.empty() ? Value() : kParse(text_);
    } catch (const UsageError& error) {
      error_ = error;
    }
  }
  /// Throws UsageError if the text is bad.
  const Value& value() const {
    if (error_) throw UsageError(*error_);
    return value_;
  }

 private:
  Value value_{};
  std::optional<UsageError> error_;
};

/// A fragment as a kernel of the zbuffer task sees it.
struct TaskFragment {
  int32_t pixel;
  float z;
  Rgb colour;
};

/// Each item is "PIXEL:Z:RRGGBB". All of these parsers throw UsageError.
std::vector<TaskFragment> parse_fragments(std::string_view list);
std::vector<uint32_t> parse_threads(std::string_view list);
/// "1x3,0h,0d1,2s1,0w" is three steps of thread 1; one of thread 0, with its stores held; the landing of its
/// first store; a step of thread 2 whose read is stale by one write; and a step of thread 0's warp.
emu::Moves parse_moves(std::string_view list);
std::string to_text(const emu::Moves& moves);
std::string to_text(const std::vector<TaskFragment>& fragments);

/// Where the headers of a kernel's file are looked for.
struct HeaderSearch {
  /// The app supplies it, since the renderer opens no file.
  std::optional<emu::SourceFile> (*find)(const KernelRequest&, const emu::Include&,
                                         const std::string& from) = nullptr;
  /// These are searched after the file's own folder.
  std::vector<std::string> folders;
  /// If the file is one of a class, these are the real paths of all of them.
  std::shared_ptr<const std::set<std::string>> submissions;
  /// The file is only a link to one outside its folder.
  bool hides_text = false;

  bool operator==(const HeaderSearch&) const = default;
};

/// The user's kernel, its task, and how it is launched.
struct KernelRequest {
  std::string text, name;
  /// A free launch is made of these. `block` also shapes the blocks of a task's picture.
  Parsed<parse_dimensions> grid, block;
  Parsed<parse_arguments> arguments;
  std::string entry;
  int64_t shared_bytes = 0;
  TaskPtr task = zbuffer_task();
  Parsed<parse_overrides> values;

  // The rest is never stored, so that a scene can neither vouch for itself, nor name a file to follow or a
  // level to pass.
  /// The kernel may run on a GPU.
  bool is_trusted = false;
  std::string file, level;
  /// Each is "NAME" or "NAME=VALUE". A scene stores these and the headers as part of the text.
  std::vector<std::string> macros;
  HeaderSearch headers;

  /// Reads the headers. Throws emu::KernelError.
  emu::SourcePtr source() const;

  /// Flags and scene files spell a free launch as the zbuffer task with a grid. This gives that task.
  TaskPtr named_task() const { return task->takes_a_launch() ? zbuffer_task() : task; }
  /// Gives `values`, with the shape of `block` if that is given. Throws UsageError.
  Overrides overrides() const {
    return {values.value().values, block.is_given() ? block.value() : values.value().block};
  }
  /// Call it after setting `grid`.
  void choose_task_by_grid() {
    if (!task->has_picture()) task = grid.is_given() ? free_launch_task() : zbuffer_task();
  }
  bool operator==(const KernelRequest&) const = default;
};

inline constexpr std::array kBuildNames{"optimised", "as-written"};

/// What the stepper runs.
struct Stepping {
  /// These three are the input of the zbuffer task, and `setup` is that of a task from JSON.
  Parsed<parse_fragments> fragments;
  int64_t pixels = 1, block_size = 32;
  Parsed<parse_overrides> setup;
  Parsed<parse_threads> threads;
  Parsed<parse_moves> moves;
  /// Moves count the steps of one build. A check finds its witness in the code as written.
  emu::Build build = emu::Build::kOptimised;

  bool operator==(const Stepping&) const = default;
};

/// Calls `check`, and puts the setting's key before the message of a UsageError.
template <class Check>
void check_setting(std::string_view key, const Check& check) {
  try {
    check();
  } catch (const UsageError& error) {
    throw UsageError(std::string(key) + ": " + error.what());
  }
}

}  // namespace pixelrace
