#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

namespace pixelrace {

/// The most that a header, a line of text or a scene file may hold.
constexpr std::size_t kMaxTextBytes = std::size_t{1} << 20;

/// A whole file of at most kMaxTextBytes, less any byte-order mark.
std::string read_small_file(const std::filesystem::path& path);

/// Writes aside and then renames, so that a failure leaves any earlier file whole.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace pixelrace
