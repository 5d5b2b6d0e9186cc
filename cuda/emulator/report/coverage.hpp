// What no run of a search came to.
#pragma once

#include <set>

#include "cuda/emulator/explore/search.hpp"

namespace pixelrace::emu {

struct Coverage {
  Coverage(const Problem& problem, const SearchResult& found);

  /// Gives such as "Lines 4 to 6 and 9 never ran.", or nothing if all did.
  std::string in_words(const Source& source) const;

  std::set<int> missed_lines;
  /// These lines have stores or atomics that could reach shared or global memory, and none of them ran.
  std::set<int> missed_stores;
};

}  // namespace pixelrace::emu
