#include <cstdio>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/state/notices.hpp"
#include "app/ui/shell/viewer.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

void run(const Invocation& invocation) {
  switch (invocation.command) {
    case Command::kRender:
      return run_render(invocation);
    case Command::kInfo:
      return run_info(invocation);
    case Command::kBench:
      return run_bench(invocation);
    case Command::kDoctor:
      return run_doctor(invocation);
    case Command::kView:
      return Viewer(invocation).run();
  }
}

}  // namespace
}  // namespace pixelrace

int main(int argc, char** argv) {
  using namespace pixelrace;
  try {
    if (const auto invocation = parse_command_line(argc, argv)) run(*invocation);
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
    return 0;
  } catch (const UsageError& error) {
    print_message(error.what());
    return 2;
  } catch (const std::exception& error) {
    print_message(message_of(error));
    return 1;
  }
}
