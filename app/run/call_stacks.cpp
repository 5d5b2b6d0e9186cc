#include "app/run/call_stacks.hpp"

#include <fmt/format.h>

#include "cuda/base/text.hpp"
#include "cuda/os/child.hpp"

namespace pixelrace {
namespace {

/// Gives the function and then the place, for the code at the address and for each call that was inlined
/// there.
std::vector<std::string> look_up(const std::string& file, uint64_t address) {
  // It comes with the compiler. Without it, host code just has no lines.
  const std::optional<fs::path> program = find_program("addr2line");
  if (!program) return {};
  return split(capture(*program, {"addr2line", "-f", "-i", "-e", file, fmt::format("{:#x}", address)},
                       {{"DEBUGINFOD_URLS", ""}})
                   .output,
               '\n');
}

bool is_nvidias(const std::string& file) {
  const std::string name = fs::path(file).filename();
  return std::ranges::any_of(std::array{"libcudart.", "libcublas", "libcufft", "libcurand", "libcusparse",
                                        "libcusolver", "libcudnn", "libnpp", "libnccl", "libnvjpeg"},
                             [&](const char* start) { return name.starts_with(start); });
}

bool is_the_systems(const std::string& file) {
  const std::string name = fs::path(file).filename();
  return file.starts_with("/memfd:") || name.starts_with("libc.so") || name.starts_with("libstdc++.so") ||
         name.starts_with("ld-linux");
}

}  // namespace

std::optional<CallStacks::Frame> CallStacks::frame_at(uint64_t address) const {
  auto found = std::ranges::upper_bound(mappings_, address, {}, &Guest::Mapping::end);
  if (found == mappings_.end() || address < found->begin) return std::nullopt;
  while (found != mappings_.begin() && found->offset != 0 && found[-1].path == found->path) --found;
  // An executable of this ELF type has fixed addresses. All others count from where they were loaded.
  constexpr uint8_t kFixedType = 2;
  constexpr size_t kTypeAt = 16;
  uint8_t type = 0;
  guest_.read(found->begin + kTypeAt, {&type, 1});
  return Frame{found->path, type == kFixedType ? address : address - found->begin};
}

emu::Site CallStacks::site_of(std::span<const uint64_t> stack) {
  const auto [known, is_new] =
      sites_.try_emplace({stack.begin(), std::ranges::find(stack, 0)}, stacks_.size());
  if (!is_new) return known->second;
  Stack& made = stacks_.emplace_back();
  if (!std::ranges::all_of(known->first, [&](uint64_t address) { return frame_at(address).has_value(); })) {
    mappings_ = guest_.mappings();
    // Other memory may later make way for a library.
    std::erase_if(mappings_, [](const Guest::Mapping& mapping) { return !mapping.path.starts_with('/'); });
  }
  for (const uint64_t return_address : known->first) {
    if (const std::optional<Frame> frame = frame_at(return_address - 1);
        frame && !is_the_systems(frame->file))
      made.frames.push_back(*frame);
  }
  return known->second;
}

int CallStacks::line_of(emu::Site site) {
  Stack& stack = stacks_[site];
  for (auto frame = stack.frames.begin(); !stack.line && frame != stack.frames.end(); ++frame) {
    const std::vector<std::string> said =
        is_nvidias(frame->file) ? std::vector<std::string>() : look_up(frame->file, frame->address);
    for (size_t at = 1; !stack.line && at < said.size(); at += 2) {
      const std::string place = said[at].substr(0, said[at].rfind(" (discriminator"));
      const size_t colon = place.rfind(':');
      const size_t line = number_in<size_t>(place.substr(colon + 1)).value_or(0);
      if (const std::optional<size_t> file = line > 0 ? files_.add(place.substr(0, colon)) : std::nullopt)
        stack.line = emu::line_in(*file, line);
    }
  }
  return (stack.line = stack.line.value_or(0)).value();
}

std::optional<CallStacks::LibraryCall> CallStacks::library_call_at(emu::Site site) {
  const std::vector<Frame>& frames = stacks_[site].frames;
  const auto outermost =
      std::find_if(frames.rbegin(), frames.rend(), [](const Frame& frame) { return is_nvidias(frame.file); });
  if (outermost == frames.rend()) return std::nullopt;
  const std::string name = fs::path(outermost->file).filename();
  const std::vector<std::string> said = look_up(outermost->file, outermost->address);
  return LibraryCall{name.substr(0, name.find('.')), said.empty() || said[0] == "??" ? "" : said[0]};
}

bool CallStacks::is_in_static_runtime(emu::Site site) {
  const std::vector<Frame>& frames = stacks_[site].frames;
  if (frames.empty()) return false;
  // That has no lines, and no names either once it is stripped.
  const std::vector<std::string> said = look_up(frames[0].file, frames[0].address);
  return !said.empty() &&
         (said[0] == "??" || said[0].starts_with("libcudart_static") || said[0].starts_with("__cudart"));
}

}  // namespace pixelrace
