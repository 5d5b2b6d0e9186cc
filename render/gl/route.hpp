#pragma once

#include <array>
#include <cstdint>

namespace pixelrace {

enum class DisplayChoice : std::uint8_t { kAuto, kInterop, kCopy };
inline constexpr std::array kDisplayNames{"auto", "interop", "copy"};

/// How pixels reach the screen.
enum class Route : std::uint8_t { kInterop, kCopy, kCpu };

constexpr const char* name_of(Route route) {
  return route == Route::kInterop ? "interop" : route == Route::kCopy ? "copy" : "CPU";
}

}  // namespace pixelrace
