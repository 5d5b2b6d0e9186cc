#include <cstdio>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

void run(const Invocation& invocation) {
  if (invocation.command != Command::kView) {
    for (const std::string& warning : invocation.warnings) print_message(warning);
    if (invocation.doubt)
      print_message(invocation.doubt->message + "; the right files can follow the scene as INPUT");
  }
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
      return run_view(invocation);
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
