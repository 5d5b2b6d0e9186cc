#include "cuda/emulator/runtime/launch_cache.hpp"

#include "cuda/base/checksum.hpp"
#include "cuda/base/parallel.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostLaunches = 64;
/// The changed pages of all launches take no more than this.
constexpr size_t kMostKeptPages = (64 << 20) / PageBytes::kBytes;

}  // namespace

std::list<LaunchCache::Entry>::iterator LaunchCache::find(const Launch& launch) {
  return std::ranges::find_if(entries_, [&](const Entry& entry) {
    const Launch& known = entry.launch;
    return known.program == launch.program && known.arguments == launch.arguments &&
           known.grid.sides == launch.grid.sides && known.block.sides == launch.block.sides &&
           known.dynamic_shared_bytes == launch.dynamic_shared_bytes &&
           known.grid_workspace == launch.grid_workspace;
  });
}

std::span<uint8_t> LaunchCache::bytes_of(size_t region, size_t page) {
  const std::span<uint8_t> all = device_.allocations()[region].bytes();
  const std::span<uint8_t> rest = all.subspan(std::min(page * PageBytes::kBytes, all.size()));
  return rest.first(std::min(rest.size(), PageBytes::kBytes));
}

std::vector<LaunchCache::PageState> LaunchCache::hashed(std::vector<PageState> pages) {
  parallel_each(pages.size(), 256, [&](size_t index) {
    PageState& state = pages[index];
    const std::span<const uint8_t> bytes = bytes_of(state.region, state.page);
    const auto [count, bits] =
        device_.allocations()[state.region].shadow.page_at(state.page * PageBytes::kBytes);
    state.bytes = checksum_of(bytes);
    state.unwritten = count == 0 ? 0 : checksum_of(bits) + count;
  });
  return pages;
}

std::optional<LaunchCache::Result> LaunchCache::replay(const Launch& launch) {
  const auto entry = find(launch);
  if (entry == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, entry);
  entry->is_hashed = entry->misses < 4 || std::has_single_bit(entry->misses);
  ++entry->misses;
  if (!entry->is_hashed && !entry->result) return std::nullopt;
  if (std::vector<PageState> now = hashed(entry->pages); !entry->result || now != entry->pages) {
    entry->pages = std::move(now);
    entry->result.reset();
    entry->changed.clear();
    return std::nullopt;
  }

  entry->misses = 0;
  // The other bytes of a page may be the host's to change meanwhile.
  for (const auto& [key, bytes] : entry->result->footprint) {
    const auto kept =
        is_a_write(key.touch) ? entry->changed.find({key.region, key.page}) : entry->changed.end();
    if (kept == entry->changed.end()) continue;
    uint8_t* page = bytes_of(key.region, key.page).data();
    bytes.for_each_piece(
        [&](size_t offset, size_t count) { std::memcpy(page + offset, &kept->second[offset], count); });
  }
  return Result{copy_of(entry->result->footprint), entry->result->findings, entry->result->trace};
}

void LaunchCache::keep(const Launch& launch, const Result& result) {
  std::vector<PageState> pages;
  for (const auto& [key, bytes] : result.footprint) {
    if (pages.empty() || pages.back().region != key.region || pages.back().page != key.page)
      pages.push_back({key.region, key.page});
  }
  auto entry = find(launch);
  if (entry == entries_.end()) {
    if (entries_.size() == kMostLaunches) entries_.pop_back();
    entry = entries_.insert(entries_.begin(), {launch});
  }
  const auto is_the_same_page = [](const PageState& one, const PageState& other) {
    return one.region == other.region && one.page == other.page;
  };
  if (std::exchange(entry->is_hashed, false) && std::ranges::equal(pages, entry->pages, is_the_same_page))
    return keep_result(*entry, result);
  entry->pages = std::move(pages);
  entry->result.reset();
}

void LaunchCache::keep_result(Entry& entry, const Result& result) {
  const std::vector<PageState> after = hashed(entry.pages);
  size_t kept = 0;
  for (const Entry& other : entries_) kept += other.changed.size();
  for (size_t index = 0; index < after.size(); ++index) {
    kept += after[index] != entry.pages[index] ? 1 : 0;
    if (after[index].unwritten != entry.pages[index].unwritten || kept > kMostKeptPages) return;
  }
  for (size_t index = 0; index < after.size(); ++index) {
    if (after[index] == entry.pages[index]) continue;
    const std::span<const uint8_t> bytes = bytes_of(after[index].region, after[index].page);
    entry.changed[{after[index].region, after[index].page}].assign(bytes.begin(), bytes.end());
  }
  entry.result = {copy_of(result.footprint), result.findings, result.trace};
}

}  // namespace pixelrace::emu
