// The one way to write files.
#pragma once

#include <functional>
#include <map>
#include <ostream>
#include <set>
#include <vector>

#include "app/io/files/file_kind.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

/// What happens where a file's name is taken by the time that it is complete.
enum class IfTaken {
  /// It replaces an empty file or one of its own kind, and fails over any other.
  kReplaceOwnKind,
  /// The user has said --overwrite or yes, or the file is the program's own.
  kReplace,
  kFail,
  /// The name always gets a number, and takes the first that is free: "a.png" becomes "a-001.png".
  kNextNumber
};

struct Destination {
  template <std::convertible_to<fs::path> Path>
  Destination(const Path& to, IfTaken policy = IfTaken::kReplaceOwnKind, Progress* watcher = nullptr)
      : path(to), if_taken(policy), progress(watcher) {}

  fs::path path;
  IfTaken if_taken;
  /// May be null.
  Progress* progress;
};

struct Output {
  fs::path path;
  FileKind kind;
};

/// Finds out before any work what write_file() would refuse, and guards the inputs too.
class OutputCheck {
 public:
  explicit OutputCheck(const std::vector<fs::path>& inputs, IfTaken if_taken = IfTaken::kReplaceOwnKind);

  /// Throws UsageError if the output is an input or an earlier output, under any name, or may not replace the
  /// file that has its name. Throws Error if it cannot be written.
  void add(const Output& output);

 private:
  /// A file's device and number or, for one that does not exist yet, its folder's and its name there.
  using Identity = std::tuple<uint64_t, uint64_t, std::string>;

  void add_file(const Output& output);

  IfTaken if_taken_;
  std::set<Identity> read_;
  std::map<Identity, fs::path> written_;
  std::set<fs::path> tried_folders_;
};

/// The file takes its name in one step, once it is whole. A failure, a cancellation or a signal leaves any
/// earlier file as it was, and nothing else. Returns the name.
fs::path write_file(const Destination& to, const std::function<void(std::ostream&)>& write);
fs::path write_text(const Destination& to, std::string_view text);

/// The name that IfTaken::kNextNumber would give just now.
fs::path next_free_name(const fs::path& file);

}  // namespace pixelrace
