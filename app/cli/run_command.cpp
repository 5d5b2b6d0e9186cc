#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/run/build.hpp"
#include "app/run/toolkit.hpp"
#include "cuda/os/scratch_folder.hpp"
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
              print_message(for_a_terminal(note));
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

void build_and_run(const Invocation& invocation, RunReport& report) {
  const RunOptions& options = invocation.run;
  RunTerminal terminal;
  const ScratchFolder scratch;
  RunSession session(report, terminal.listener());
  Arguments command = options.command;
  if (!options.compiler_arguments.empty())
    command.insert(command.begin(), build_program(session, options.compiler_arguments,
                                                  load_resources_for(invocation).cache, scratch.path()));
  const std::optional<fs::path> program = find_program(
      command[0], session.variables().contains("PATH") ? session.variables().at("PATH") : variable("PATH"));
  if (!program)
    throw Error(fmt::format("{}: there is no such program{}", command[0],
                            command[0] == "nvcc" ? ". This installs it:\n  " + nvcc_installer() : ""));
  const Child::End end = session.run(*program, command);
  report.program_status = end.status;
  if (!end.signal.empty() && report.crash.empty())
    print_message(report.crash = fmt::format("The program was ended by a signal: {}.", end.signal));
  if (end.status != 0 && report.launches == 0 && !find_nvcc())
    print_message("nvcc was not found. This installs it:\n  " + nvcc_installer());
}

}  // namespace

int run_whole_program(const Invocation& invocation) {
#ifndef __x86_64__
  throw Error("pixelrace run needs an x86-64 processor");
#endif
  const RunOptions& options = invocation.run;
  const std::vector<fs::path> sources = sources_among(options.compiler_arguments);
  if (sources.empty() && (!options.compiler_arguments.empty() || options.command.empty()))
    throw UsageError(
        "run needs a source file, as in `pixelrace run main.cu`, or a command after --, as in `pixelrace run "
        "-- make test`");
  const bool is_sarif = lower_extension(options.findings) == ".sarif";
  if (!options.findings.empty())
    OutputCheck(sources, invocation.request.if_taken)
        .add({options.findings, is_sarif ? kSarifKind : json_kind(kFindingsFormat)});

  const TerminationWatch watch([] {}, {});
  RunReport report;
  try {
    build_and_run(invocation, report);
  } catch (const Cancelled&) {
    // The report says so.
  } catch (const std::exception& error) {
    print_message(message_of(error));
    report.error = emu::sentence(message_of(error));
  }
  if (report.program_status || report.was_interrupted) print_message(report.summary());
  if (!options.findings.empty())
    write_text(
        {options.findings, invocation.request.if_taken},
        (is_sarif ? to_sarif(report) : to_json(report)).dump(2, ' ', false, Json::error_handler_t::replace) +
            '\n');
  return report.exit_status();
}

}  // namespace pixelrace
