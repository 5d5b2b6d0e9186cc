// The one way to write files.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <vector>

#include "cuda/base/progress.hpp"

namespace pixelrace {

/// What happens where a file's name is taken by the time that it is complete.
enum class IfTaken {
  kReplace,
  kFail,
  /// The name always gets a number, and takes the first that is free: "a.png" becomes "a-001.png".
  kNextNumber
};

struct Destination {
  template <std::convertible_to<std::filesystem::path> Path>
  Destination(const Path& to, IfTaken policy = IfTaken::kReplace, Progress* watcher = nullptr)
      : path(to), if_taken(policy), progress(watcher) {}

  std::filesystem::path path;
  IfTaken if_taken;
  /// May be null.
  Progress* progress;
};

/// Call it before any work. Throws UsageError if an output is an input or another output, under any name,
/// and Error if one cannot be written.
void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& inputs, const Progress& progress = Progress());

/// The file takes its name in one step, once it is whole. A failure, a cancellation or a signal leaves any
/// earlier file as it was, and nothing else. Returns the name.
std::filesystem::path write_file(const Destination& to, const std::function<void(std::ostream&)>& write);
std::filesystem::path write_text(const Destination& to, std::string_view text);

/// The name that IfTaken::kNextNumber would give just now.
std::filesystem::path next_free_name(const std::filesystem::path& file);

}  // namespace pixelrace
