// Other programs, which this one starts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/os/file.hpp"

namespace pixelrace {

using Arguments = std::vector<std::string>;
/// These variables are set on top of this process's own.
using Variables = std::map<std::string, std::string>;

/// Gives the variable's value, which is empty if it is not set.
std::string variable(const char* name);
/// Searches as a shell does, unless the name has a slash. `folders` is a list such as PATH.
std::optional<fs::path> find_program(const std::string& name, const std::string& folders = variable("PATH"));
fs::path own_program();

/// A child has this process's standard streams, unless `output` takes the place of the last two. It works in
/// this process's folder, unless it is given another.
class Child {
 public:
  /// The first argument is its own name. Throws std::system_error.
  Child(const fs::path& program, const Arguments& arguments, const Variables& variables = {},
        const File* output = nullptr, const fs::path& folder = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// If it still runs, it is ended with all its descendants. They get a moment to tidy up.
  ~Child();

  struct End {
    /// As in a shell, this is 128 more than a signal's number.
    int status = 0;
    /// This names the signal that has ended it, if one has.
    std::string signal;
  };
  /// Gives nothing while it runs.
  std::optional<End> poll() { return reap(false); }
  End wait() { return reap(true).value(); }

 private:
  std::optional<End> reap(bool waits);

  int process_ = 0;
  std::optional<End> end_;
};

/// Children write their output to this. It is a terminal, so that they send each line as it ends.
class OutputTerminal {
 public:
  OutputTerminal();
  const File& file() const { return childs_end_; }
  /// Gives what has come, and does not wait.
  std::string take();

 private:
  File own_end_, childs_end_;
};

struct Captured {
  int status;
  std::string output;
};
/// Runs the program to its end, and gives both its output and its errors.
Captured capture(const fs::path& program, const Arguments& arguments, const Variables& variables = {});
/// This process becomes that program. Throws std::system_error.
[[noreturn]] void become(const fs::path& program, const Arguments& arguments, const Variables& variables);

}  // namespace pixelrace
