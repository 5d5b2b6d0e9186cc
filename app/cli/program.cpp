#include <cstdio>
#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/run/tools.hpp"
#include "app/ui/shell/viewer.hpp"
#include "cuda/base/error.hpp"
#include "cuda/device/helper_jobs.hpp"
#include "cuda/os/part_file.hpp"

namespace pixelrace {
namespace {

/// Returns the exit status.
int run(const Invocation& invocation) {
  if (invocation.command != Command::kView) {
    for (const std::string& warning : invocation.warnings) print_message(warning);
    if (const std::optional<FileMismatch>& mismatch = invocation.mismatch) {
      const std::string message = mismatch->message + "; the right files can follow the scene as INPUT";
      if (mismatch->is_missing && !invocation.request.keeps_going) throw Error(message);
      print_message(message);
    }
  }
  const Command command = invocation.command;
  if (command == Command::kCheck) return run_check(invocation) ? 0 : 3;
  if (command == Command::kRun) return run_whole_program(invocation);
  if (command == Command::kRender) run_render(invocation);
  if (command == Command::kSlides) run_slides(invocation);
  if (command == Command::kInfo) run_info(invocation);
  if (command == Command::kBench) run_bench(invocation);
  if (command == Command::kDoctor) run_doctor(invocation);
  if (command == Command::kCache) run_cache(invocation);
  if (command == Command::kView) run_view(invocation);
  return 0;
}

}  // namespace

int run_program(int argc, char** argv) {
  try {
    if (serve_as_helper(argc, argv)) return 0;
    if (const std::optional<int> status = serve_as_tool(argc, argv)) return *status;
    const std::optional<Invocation> invocation = parse_command_line(argc, argv);
    const int status = invocation ? run(*invocation) : 0;
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
    return status;
  } catch (const UsageError& error) {
    print_message(error.what());
    return 2;
  } catch (const std::exception& error) {
    print_message(message_of(error));
    return 1;
  }
}

void run_view(const Invocation& invocation) {
  Viewer viewer(invocation);
  const std::optional<std::string> failure = viewer.run();
  if (!viewer.stop_work()) {
    // Some steps, such as unpacking a compressed file, cannot be cancelled. No one wants their result now.
    if (failure) print_message(*failure);
    remove_unfinished_files();
    std::_Exit(failure ? 1 : 0);
  }
  if (failure) throw Error(*failure);
}

}  // namespace pixelrace
