#include "cuda/emulator/device/unwritten.hpp"

#include <algorithm>
#include <span>

namespace pixelrace::emu {

UnwrittenBytes::UnwrittenBytes(size_t bytes)
    : pages_(blocks_for(bytes, kPageBytes)), unclean_pages_(pages_.size()) {
  for (size_t page = 0; page < pages_.size(); ++page)
    pages_[page] = {static_cast<uint32_t>(std::min(bytes - page * kPageBytes, kPageBytes)), true};
}

Unwritten UnwrittenBytes::gather(size_t offset, size_t count) const {
  Unwritten found;
  for (size_t byte = count; byte-- > 0;) {
    if (is_clean_at(offset + byte)) continue;
    const Page& page = pages_[(offset + byte) / kPageBytes];
    const size_t at = (offset + byte) % kPageBytes;
    const Word bits = !page.bits.empty() ? page.bits[at] : at < page.unwritten ? UINT8_MAX : 0;
    if (bits != 0) found = {found.bits | bits << 8 * byte, page.origins.empty() ? 0 : page.origins[at]};
  }
  return found;
}

void UnwrittenBytes::scatter(size_t offset, Unwritten value, size_t count) {
  for (size_t byte = 0; byte < count; ++byte)
    set(offset + byte, static_cast<uint8_t>(value.bits >> 8 * byte), value.origin);
}

UnwrittenBytes::Page& UnwrittenBytes::listed_page_at(size_t offset) {
  if (offset / kPageBytes >= pages_.size()) pages_.resize(offset / kPageBytes + 1);
  Page& page = pages_[offset / kPageBytes];
  if (page.bits.empty()) {
    page.bits.resize(kPageBytes);
    std::fill_n(page.bits.begin(), page.unwritten, UINT8_MAX);
  }
  return page;
}

void UnwrittenBytes::set(size_t offset, uint8_t bits, uint32_t origin) {
  if (bits == 0 && is_clean_at(offset)) return;
  Page& page = listed_page_at(offset);
  const size_t at = offset % kPageBytes;
  if (bits != 0 && origin != 0) page.origins.resize(kPageBytes);
  if (!page.origins.empty()) page.origins[at] = origin;
  recount(page, (bits != 0 ? 1 : 0) - (std::exchange(page.bits[at], bits) != 0 ? 1 : 0));
}

void UnwrittenBytes::recount(Page& page, std::ptrdiff_t more) {
  unclean_pages_ -= page.unwritten != 0 ? 1 : 0;
  page.unwritten += more;
  unclean_pages_ += page.unwritten != 0 ? 1 : 0;
  if (page.unwritten == 0 && page.is_new) page = {};
}

size_t UnwrittenBytes::find(size_t offset, size_t end) const {
  while (offset < std::min(end, pages_.size() * kPageBytes)) {
    if (is_clean_at(offset)) {
      offset = rounded_up(offset + 1, kPageBytes);
    } else if (gather(offset++, 1).bits != 0) {
      return offset - 1;
    }
  }
  return end;
}

void UnwrittenBytes::fill(size_t offset, size_t count, uint8_t bits) {
  for (size_t part = 0; count > 0; offset += part, count -= part) {
    const size_t at = offset % kPageBytes;
    part = std::min(count, kPageBytes - at);
    if (bits == 0 && is_clean_at(offset)) continue;
    if (bits == 0 && part == kPageBytes && pages_[offset / kPageBytes].is_new) {
      recount(pages_[offset / kPageBytes], -std::ptrdiff_t{pages_[offset / kPageBytes].unwritten});
      continue;
    }
    Page& page = listed_page_at(offset);
    const std::span<uint8_t> own = std::span(page.bits).subspan(at, part);
    const std::ptrdiff_t more = std::ranges::count(own, 0) - (bits == 0 ? std::ssize(own) : 0);
    std::ranges::fill(own, bits);
    if (bits != 0 && !page.origins.empty()) std::ranges::fill(std::span(page.origins).subspan(at, part), 0);
    recount(page, more);
  }
}

void UnwrittenBytes::copy(const UnwrittenBytes& from, size_t from_offset, size_t offset, size_t count) {
  for (size_t done = 0; done < count; ++done) {
    const size_t written = from.find(from_offset + done, from_offset + count) - from_offset;
    mark_written(offset + done, written - done);
    if ((done = written) < count) scatter(offset + done, from.gather(from_offset + done, 1), 1);
  }
}

}  // namespace pixelrace::emu
