#include "cuda/emulator/checks/footprint.hpp"

#include <algorithm>

namespace pixelrace::emu {

Touch touch_of(const Instruction& in, bool only_reads) {
  if (in.order == Order::kPlain) return in.writes() ? Touch::kWrite : Touch::kRead;
  if (in.op == Op::kLoad || only_reads)
    return in.decides_loop || in.order == Order::kAtomic ? Touch::kPoll : Touch::kRead;
  return in.op == Op::kStore || in.reaches_host ? Touch::kSignal : Touch::kAtomic;
}

PageBytes::PageBytes(size_t offset, size_t count) {
  if (count < kBytes) bits_ = std::make_unique<Bits>();
  add(offset, count);
}

void PageBytes::add(size_t offset, size_t count) {
  if (bits_ == nullptr) return;
  for (size_t part = 0; count > 0; offset += part, count -= part) {
    part = std::min(count, 64 - offset % 64);
    uint64_t& bits = (*bits_)[offset / 64];
    const uint64_t added = ~uint64_t{0} >> (64 - part) << offset % 64 & ~bits;
    count_ += bits == 0 ? part : added == 0 ? 0 : std::popcount(added);
    bits |= added;
  }
  if (count_ == kBytes) bits_.reset();
}

PageBytes PageBytes::copy() const {
  PageBytes made(0, bits_ == nullptr ? kBytes : 0);
  made.add(*this);
  return made;
}

void PageBytes::add(const PageBytes& other) {
  if (bits_ == nullptr) return;
  count_ = 0;
  for (size_t index = 0; index < bits_->size(); ++index)
    count_ += std::popcount((*bits_)[index] |= other.word(index));
  if (count_ == kBytes) bits_.reset();
}

size_t PageBytes::count_among(size_t offset, size_t count) const {
  if (bits_ == nullptr) return count;
  size_t found = 0;
  for (size_t part = 0; count > 0; offset += part, count -= part) {
    part = std::min(count, 64 - offset % 64);
    const uint64_t wanted = ~uint64_t{0} >> (64 - part) << offset % 64, held = (*bits_)[offset / 64] & wanted;
    found += held == wanted ? part : held == 0 ? 0 : std::popcount(held);
  }
  return found;
}

bool PageBytes::remove(const PageBytes& other) {
  if (other.bits_ == nullptr) return false;
  Bits left{};
  count_ = 0;
  for (size_t index = 0; index < left.size(); ++index)
    count_ += std::popcount(left[index] = word(index) & ~other.word(index));
  bits_ = std::make_unique<Bits>(left);
  return count_ > 0;
}

std::optional<size_t> PageBytes::first_shared_with(const PageBytes& other) const {
  for (size_t index = 0; index < kBytes / 64; ++index) {
    if (const uint64_t both = word(index) & other.word(index); both != 0)
      return 64 * index + std::countr_zero(both);
  }
  return std::nullopt;
}

Footprint::Pages copy_of(const Footprint::Pages& footprint) {
  Footprint::Pages copy;
  for (const auto& [key, bytes] : footprint) copy.emplace_hint(copy.end(), key, bytes.copy());
  return copy;
}

void Footprint::add(size_t region, size_t offset, size_t count, Touch touch, int line) {
  for (size_t part = 0; count > 0; offset += part, count -= part) {
    const size_t within = offset % PageBytes::kBytes;
    part = std::min(count, PageBytes::kBytes - within);
    const Key key{region, offset / PageBytes::kBytes, touch, line};
    Pages::value_type*& recent =
        recent_[(region * 5 + size_t{11} * line + static_cast<size_t>(touch) * 17) % recent_.size()];
    if (recent == nullptr || recent->first != key) recent = &*pages_.try_emplace(key, within, part).first;
    recent->second.add(within, part);
  }
}

}  // namespace pixelrace::emu
