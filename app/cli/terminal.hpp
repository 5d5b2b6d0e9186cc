#pragma once

#include <fmt/format.h>
#include <string>

#include "app/io/files/json.hpp"
#include "app/io/files/strings.hpp"
#include "app/state/job.hpp"
#include "app/state/notices.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

/// With no control characters but line breaks, so that a stranger's kernel cannot steer the terminal.
inline std::string for_a_terminal(std::string_view text) {
  std::string shown = valid_utf8(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return std::iscntrl(byte) != 0 && byte != '\n' && byte != '\t'; }, '?');
  return shown;
}

/// A line of progress on standard error, if that is a terminal. It is erased at the end.
class ProgressLine : NonCopyable {
 public:
  ~ProgressLine() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }
  void show(const Progress& progress) {
    if (!errors_go_to_a_terminal()) return;
    shown_ = true;
    std::fprintf(stderr, "\r\033[K%s %3.0f%%", progress.stage(), 100 * progress.fraction());
  }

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
