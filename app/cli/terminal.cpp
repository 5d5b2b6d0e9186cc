#include "app/cli/terminal.hpp"

#include <fmt/format.h>

#include "app/io/files/strings.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace {

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string for_a_terminal(std::string_view text) {
  std::string shown = valid_utf8(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return std::iscntrl(byte) != 0 && byte != '\n' && byte != '\t'; }, '?');
  return shown;
}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void ProgressLine::show(const Progress& progress) {
  if (!errors_go_to_a_terminal()) return;
  shown_ = true;
  std::fprintf(stderr, "\r\033[K%s %3.0f%%", progress.stage(), 100 * progress.fraction());
}

}  // namespace pixelrace
