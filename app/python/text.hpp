// File names and messages, between Python and the library.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace pixelrace {

/// Text from a file, a file's name, or a message that quotes one need not be UTF-8.
inline nanobind::object python_text(const std::string& text) {
  return nanobind::steal(PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

inline std::string string_of(const nanobind::bytes& name) { return {name.c_str(), name.size()}; }

inline std::vector<std::string> file_names(const std::vector<nanobind::bytes>& paths) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const nanobind::bytes& path : paths) names.push_back(string_of(path));
  return names;
}

}  // namespace pixelrace
