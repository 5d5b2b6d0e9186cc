#pragma once

#include <fmt/format.h>
#include <string>

#include "app/io/files/json.hpp"
#include "app/io/files/strings.hpp"
#include "app/state/job.hpp"
#include "app/state/notices.hpp"
#include "cuda/emulator/report/text.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

inline std::string styled_report(const emu::Report& report, const std::string& title, std::string_view label,
                                 bool is_a_terminal) {
  const char* of_verdict = report.verdict == emu::Verdict::kRight          ? "1;32"
                           : report.verdict == emu::Verdict::kInconclusive ? "1;33"
                                                                           : "1;31";
  const std::array<const char*, 5> codes{nullptr, of_verdict, "1", of_verdict, "36"};
  const bool has_colours = is_a_terminal && std::getenv("NO_COLOR") == nullptr;
  std::string text;
  for (const auto& [style, words] : emu::spans_of(report, title, label)) {
    const char* code = has_colours ? codes.at(static_cast<size_t>(style)) : nullptr;
    text += code != nullptr ? fmt::format("\033[{}m{}\033[0m", code, printable(words)) : printable(words);
  }
  return text;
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
