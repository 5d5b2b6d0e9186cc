#include "app/io/las/copc.hpp"

namespace pixelrace {

std::map<uint64_t, int32_t> copc_levels(const InputFile& file, const LasHeader& header) {
  constexpr size_t kRootPageAt = 40, kEntryBytes = 32;
  constexpr int32_t kIsAPage = -1;
  std::map<uint64_t, int32_t> levels;
  if (header.copc_info.size() < kRootPageAt + 16) return levels;
  std::vector<std::pair<uint64_t, uint64_t>> pages{
      {load<uint64_t>(&header.copc_info[kRootPageAt]), load<uint64_t>(&header.copc_info[kRootPageAt + 8])}};
  // Pages that name one another must not go on for ever.
  for (uint64_t bytes_left = std::min<uint64_t>(file.size(), 64 << 20); !pages.empty();) {
    const std::string page = file.read_up_to(pages.back().first, std::min(pages.back().second, bytes_left));
    pages.pop_back();
    bytes_left -= page.size();
    for (size_t at = 0; at + kEntryBytes <= page.size(); at += kEntryBytes) {
      const auto offset = load<uint64_t>(&page[at + 16]);
      const auto points = load<int32_t>(&page[at + 28]);
      if (points == kIsAPage) pages.emplace_back(offset, load<uint32_t>(&page[at + 24]));
      if (points > 0) levels[offset] = load<int32_t>(&page[at]);
    }
  }
  return levels;
}

}  // namespace pixelrace
