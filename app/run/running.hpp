// A whole run, from the sources to the files that it writes. The terminal and the window both start one here.
#pragma once

#include "app/cache/cache.hpp"
#include "app/io/files/output_file.hpp"
#include "app/run/session.hpp"

namespace pixelrace {

struct RunOptions {
  /// nvcc builds a program from these, and the command is then its arguments.
  std::vector<std::string> compiler_arguments, command;
  fs::path findings, pictures;
  IfTaken if_taken = IfTaken::kReplaceOwnKind;
  /// If this is set, the program runs there, and any path above must be absolute.
  fs::path folder;
};

/// Throws UsageError unless there is something to run, and its files may be written.
void check_run(const RunOptions& options);

/// A failure to build or to run goes into the report and to the listener. Throws Error if a file cannot be
/// written. Without a recording of the caller's, it makes one if it needs one.
RunReport build_and_run(const RunOptions& options, const Cache& cache, const RunListener& listener,
                        emu::Recording* recording = nullptr);

}  // namespace pixelrace
