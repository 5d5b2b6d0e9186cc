#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "cuda/os/termination.hpp"

namespace pixelrace {
namespace {

/// A launch gets a line of progress once it has run so long.
constexpr double kMsBeforeProgress = 1000, kMsBetweenProgress = 100;

/// Findings go to standard error as they come.
class RunTerminal {
 public:
  RunListener listener() {
    return {[this](std::string_view label, const emu::Report& report) {
              line_.reset();
              fmt::print(stderr, "{}\n",
                         styled_report(report, "pixelrace", label, errors_go_to_a_terminal()));
            },
            [this](const std::string& note) {
              line_.reset();
              print_message(printable(note));
            },
            [this](const Progress* launch) {
              show(launch);
              return !TerminationWatch::is_signalled();
            }};
  }

 private:
  void show(const Progress* launch) {
    if (launch == nullptr) {
      line_.reset();
      running_ = {};
    } else if (running_.ms() > kMsBeforeProgress && shown_.ms() > kMsBetweenProgress) {
      (line_ ? *line_ : line_.emplace()).show(*launch);
      shown_ = {};
    }
  }

  std::optional<ProgressLine> line_;
  Stopwatch running_, shown_;
};

}  // namespace

int run_whole_program(const Invocation& invocation) {
  const TerminationWatch watch([] {}, {});
  RunTerminal terminal;
  const RunReport report =
      build_and_run(invocation.run.value(), load_resources_for(invocation).cache, terminal.listener());
  if (report.program_status || report.was_interrupted) print_message(report.summary());
  return report.exit_status();
}

}  // namespace pixelrace
