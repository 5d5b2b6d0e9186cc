#include "cuda/emulator/runtime/host_watch.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kPage = PageBytes::kBytes;
/// Each run of pages is a mapping of the program's, and Linux allows it 65,530.
constexpr size_t kMostEdges = 30'000, kMostRetired = 5'000;

}  // namespace

template <class Visit>
void HostWatch::for_each_page(size_t region, Memory::Range range, const Visit& visit) {
  const Buffer& buffer = memory_[region];
  if (!buffer.is_watchable) return;
  const Word begin = buffer.address + range.first,
             end = buffer.address + std::min(range.first + range.second, buffer.bytes);
  for (Word page = begin / kPage * kPage; page < end; page += kPage) {
    if (buffer.residence != Residence::kRegistered ||
        (page >= buffer.address && page + kPage <= buffer.address + buffer.bytes))
      visit(page);
  }
}

void HostWatch::reconsider(PageKey page) {
  for_each_page(page.first, {page.second * kPage, kPage}, [&](Word address) { doubtful_.insert(address); });
}

void HostWatch::reconsider_region(size_t region) {
  for_each_page(region, {0, memory_[region].bytes}, [&](Word address) { doubtful_.insert(address); });
}

void HostWatch::retire(size_t region) {
  Buffer& buffer = memory_[region];
  open(region, {0, buffer.bytes});
  if (std::exchange(buffer.is_watchable, false) && buffer.residence != Residence::kRegistered &&
      ++retired_ < kMostRetired)
    unsent_.push_back(
        {preload::Command::Kind::kProtect,
         {buffer.address, rounded_up(buffer.bytes, kPage), static_cast<Word>(Protection::kNoAccess)}});
}

HostWatch::Protection HostWatch::protection_at(Word page) const {
  const auto found = protections_.find(page);
  return found == protections_.end() ? Protection::kOpen : found->second;
}

HostWatch::Protection HostWatch::wanted_at(Word page) const {
  const Pointer start = memory_.find(page);
  if (!memory_.allocation(start.region).shadow.is_clean_at(start.offset) &&
      !memory_.is_untouched(start.region))
    return Protection::kNoAccess;
  Protection wanted = Protection::kOpen;
  // Registered memory need not start at a page.
  for (const size_t offset : {start.offset, start.offset + kPage - 1}) {
    for (const History::Entry& entry : history_.at({start.region, offset / kPage}))
      wanted = std::min(wanted, is_a_write(entry.touch) ? Protection::kNoAccess : Protection::kReadOnly);
  }
  return wanted;
}

void HostWatch::set(Word page, Protection protection) {
  const auto edges_with = [&](Protection own) {
    return (protection_at(page - kPage) != own ? 1U : 0U) + (protection_at(page + kPage) != own ? 1U : 0U);
  };
  edges_ = edges_ + edges_with(protection) - edges_with(protection_at(page));
  if (protection == Protection::kOpen) {
    protections_.erase(page);
  } else {
    protections_[page] = protection;
  }
  auto* last = unsent_.empty() ? nullptr : &unsent_.back().words;
  if (last != nullptr && (*last)[0] + (*last)[1] == page && (*last)[2] == static_cast<Word>(protection)) {
    (*last)[1] += kPage;
  } else {
    unsent_.push_back({preload::Command::Kind::kProtect, {page, kPage, static_cast<Word>(protection)}});
  }
}

void HostWatch::send_changes(Connection& connection) {
  for (const Word page : std::exchange(doubtful_, {})) {
    const Pointer start = memory_.find(page);
    memory_.forget_mere_padding(start.region, {start.offset, kPage});
    const Protection wanted = wanted_at(page);
    if (wanted == protection_at(page)) continue;
    if (edges_ < kMostEdges) {
      set(page, wanted);
    } else {
      open(start.region, {start.offset, kPage});
    }
  }
  for (const preload::Command& command : std::exchange(unsent_, {})) connection.add(command);
}

std::optional<HostWatch::Contact> HostWatch::first_contact(size_t region, Memory::Range range,
                                                           bool writes) const {
  const size_t end = range.first + range.second;
  for (size_t at = range.first; at < end; at = rounded_up(at + 1, kPage)) {
    const PageBytes touched(at % kPage, std::min(end - at, kPage - at % kPage));
    // A write is the better one to name, and those come last.
    const std::span<const History::Entry> entries = history_.at({region, at / kPage});
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      const std::optional<size_t> byte =
          writes || is_a_write(entry->touch) ? touched.first_shared_with(entry->bytes) : std::nullopt;
      if (byte) return Contact{entry->work, entry->touch, entry->line, at / kPage * kPage + *byte};
    }
  }
  return std::nullopt;
}

std::optional<preload::Protection> HostWatch::take_step(const Pointer& pointer, bool writes) {
  const Word page = pointer.address / kPage * kPage;
  const Protection wanted = protection_at(page) == Protection::kOpen ? Protection::kOpen : wanted_at(page);
  // Another thread may have had the news of this page, so it is sent again.
  if (wanted == Protection::kOpen || (wanted == Protection::kReadOnly && !writes)) {
    set(page, wanted);
  } else if (steps_left_ > 0) {
    --steps_left_;
    return wanted;
  } else {
    open(pointer.region, {pointer.offset / kPage * kPage, 1});
    set(page, Protection::kOpen);
  }
  return std::nullopt;
}

void HostWatch::open(size_t region, Memory::Range range) {
  for_each_page(region, range, [&](Word page) {
    doubtful_.erase(page);
    if (protection_at(page) != Protection::kOpen) set(page, Protection::kOpen);
    // The host's writes go unseen from now on.
    if (memory_[region].residence == Residence::kManaged)
      memory_.allocation(region).shadow.mark_written(page - memory_[region].address, kPage);
  });
}

}  // namespace pixelrace::emu
