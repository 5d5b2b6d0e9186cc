// NVIDIA's libraries of headers, such as cuda_fp16.h and CUB. The compiler can open no file, so they are read
// from the toolkit and handed to it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pixelrace::emu {

/// Says whether a kernel may include the header of this name from the toolkit.
bool is_a_library_header(std::string_view name);
/// Gives those that the text includes, even under an #if.
std::vector<std::string> library_headers_in(std::string_view text);

struct LibraryHeaders {
  /// These are the texts by their names, with all that they include.
  std::map<std::string, std::string> texts;
  /// These were asked for and are not installed. Each has an empty text, so only its use is an error.
  std::vector<std::string> missing;
};

/// `nvrtc` is the path of NVRTC's library. The headers beside it come first.
LibraryHeaders read_library_headers(const std::vector<std::string>& names, const std::string& nvrtc);

}  // namespace pixelrace::emu
