#pragma once

#include <string>

#include "app/io/files/json.hpp"
#include "app/state/job.hpp"
#include "app/state/notices.hpp"

namespace pixelrace {

void print_json(const Json& json);

/// With no control characters but line breaks, so that a stranger's kernel cannot steer the terminal.
std::string for_a_terminal(std::string_view text);

/// A line of progress on standard error, if that is a terminal. It is erased at the end.
class ProgressLine : NonCopyable {
 public:
  ~ProgressLine();
  void show(const Progress& progress);

 private:
  bool shown_ = false;
};

/// Runs `work(progress)`, with a line of progress if it takes long.
template <class Work>
auto with_progress(Work work) {
  Job<std::invoke_result_t<Work, Progress&>> job(std::move(work));
  ProgressLine line;
  for (auto wait = std::chrono::milliseconds(400); !job.wait_for(wait); wait = std::chrono::milliseconds(100))
    line.show(job.progress());
  return job.take();
}

}  // namespace pixelrace
