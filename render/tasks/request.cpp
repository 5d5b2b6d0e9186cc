#include "render/tasks/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "render/tasks/words.hpp"

namespace pixelrace::emu::zbuffer {

std::string to_text(const std::vector<Fragment>& fragments) {
  std::string text;
  for (const auto& [pixel, z, colour] : fragments)
    text += fmt::format("{}{}:{}:{:02x}", text.empty() ? "" : ",", pixel, z, fmt::join(colour, ""));
  return text;
}

std::vector<Fragment> parse_fragments(std::string_view text, int64_t pixels) {
  std::vector<Fragment> fragments;
  for (const std::string& item : split(text, ',')) {
    std::vector<std::string> parts = split(item, ':');
    const bool has_three = parts.size() == 3 && parts[2].size() == 6;
    parts.resize(3);
    const int32_t pixel = whole_of<int32_t>(parts[0]).value_or(-1);
    const float z = whole_of<float>(parts[1]).value_or(0);
    const std::optional<uint32_t> rgb = whole_of<uint32_t>(parts[2], 16);
    if (!has_three || pixel < 0 || pixel >= pixels || !(z > 0 && z < INFINITY) || !rgb) {
      throw UsageError(
          fmt::format("expected PIXEL:Z:RRGGBB, with a pixel below {} and a depth above 0, found \"{}\"",
                      pixels, item.substr(0, 40)));
    }
    fragments.push_back({pixel, z, colour_from(*rgb)});
  }
  return fragments;
}

}  // namespace pixelrace::emu::zbuffer
