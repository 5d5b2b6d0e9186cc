#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/ui/shell/viewer.hpp"
#include "cuda/os/part_file.hpp"

namespace pixelrace {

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
