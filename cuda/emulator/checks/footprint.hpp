// Which bytes of global memory a launch or a copy touches, and from which lines. Races between streams, and
// with the host, are found by comparing footprints.
#pragma once

#include <map>
#include <memory>

#include "cuda/emulator/device/access.hpp"

namespace pixelrace::emu {

/// A poll is a strong read that waits for a flag. A signal is a strong write that the host may wait for.
enum class Touch : uint8_t { kRead, kPoll, kWrite, kAtomic, kSignal };

constexpr bool is_a_write(Touch touch) { return touch >= Touch::kWrite; }

/// `only_reads` is as in Access.
Touch touch_of(const Instruction& in, bool only_reads);

/// A set of the bytes of one page. The whole page takes no memory.
class PageBytes {
 public:
  static constexpr size_t kBytes = UnwrittenBytes::kPageBytes;

  PageBytes(size_t offset, size_t count);

  PageBytes copy() const;

  void add(size_t offset, size_t count);
  void add(const PageBytes& other);
  /// Gives how many of these bytes are in the set.
  size_t count_among(size_t offset, size_t count) const;
  /// Calls `visit` with the offset and the size of each unbroken piece.
  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    if (bits_ == nullptr) return visit(size_t{0}, kBytes);
    for (size_t first = 0, end = 0; first < kBytes; first = end + 1) {
      for (end = first; end < kBytes && contains(end);) ++end;
      if (end > first) visit(first, end - first);
    }
  }
  /// Returns whether any are left.
  bool remove(const PageBytes& other);
  /// Gives the first byte that is in both.
  std::optional<size_t> first_shared_with(const PageBytes& other) const;
  bool contains(size_t offset) const {
    return bits_ == nullptr || ((*bits_)[offset / 64] >> offset % 64 & 1) != 0;
  }

 private:
  using Bits = std::array<uint64_t, kBytes / 64>;

  uint64_t word(size_t index) const { return bits_ != nullptr ? (*bits_)[index] : ~uint64_t{0}; }

  std::unique_ptr<Bits> bits_;
  size_t count_ = 0;
};

class Footprint {
 public:
  struct Key {
    size_t region, page;
    Touch touch;
    /// A copy's own accesses have no line.
    int line;

    auto operator<=>(const Key&) const = default;
  };
  using Pages = std::map<Key, PageBytes>;

  void add(size_t region, size_t offset, size_t count, Touch touch, int line = 0);

  Pages& pages() { return pages_; }

 private:
  Pages pages_;
  /// An instruction mostly stays in its page, so this spares the search.
  std::array<Pages::value_type*, 64> recent_{};
};

Footprint::Pages copy_of(const Footprint::Pages& footprint);

}  // namespace pixelrace::emu
