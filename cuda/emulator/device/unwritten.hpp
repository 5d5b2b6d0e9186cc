// Which bits of a value no one has written, kept beside it as MemorySanitizer does.
#pragma once

#include <span>
#include <vector>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

struct Unwritten {
  Word bits = 0;
  /// The executor knows by this number where they came from. In memory that was never written it is 0.
  uint32_t origin = 0;
};

/// A GPU leaves memory and registers as it finds them, so here they start as something that is plainly no
/// result.
constexpr uint8_t kUnwrittenByte = 0xCD;

/// The unwritten bits of a buffer, page by page. A page that is all written, or all never written, takes no
/// memory. So a buffer that is filled from one end to the other costs a page at a time, whatever its size.
class UnwrittenBytes {
 public:
  static constexpr size_t kPageBytes = 4096;

  UnwrittenBytes() = default;
  /// So many bytes have never been written.
  explicit UnwrittenBytes(size_t bytes);

  bool is_clean() const { return unclean_pages_ == 0; }
  /// Says whether the page that holds this byte is all written.
  bool is_clean_at(size_t offset) const {
    return offset / kPageBytes >= pages_.size() || pages_[offset / kPageBytes].unwritten == 0;
  }
  /// These two take up to eight bytes. The origin is that of the first byte with an unwritten bit.
  Unwritten read(size_t offset, size_t count) const {
    return is_clean_at(offset) && is_clean_at(offset + count - 1) ? Unwritten() : gather(offset, count);
  }
  void write(size_t offset, Unwritten value, size_t count) {
    if (value.bits != 0 || !is_clean_at(offset) || !is_clean_at(offset + count - 1))
      scatter(offset, value, count);
  }

  /// Gives how many bytes of the page have an unwritten bit, and those bits if it lists them.
  std::pair<size_t, std::span<const uint8_t>> page_at(size_t offset) const {
    if (is_clean_at(offset)) return {};
    return {pages_[offset / kPageBytes].unwritten, pages_[offset / kPageBytes].bits};
  }
  /// Gives the first byte from `offset` on that has an unwritten bit, or else `end`.
  size_t find(size_t offset, size_t end) const;
  void mark_written(size_t offset, size_t count) { fill(offset, count, 0); }
  void mark_never_written(size_t offset, size_t count) { fill(offset, count, UINT8_MAX); }
  void copy(const UnwrittenBytes& from, size_t from_offset, size_t offset, size_t count);

 private:
  struct Page {
    /// So many of its bytes have an unwritten bit. Without `bits`, those are its first ones.
    uint32_t unwritten = 0;
    /// It has been never written as a whole. Other pages keep their lists, since they soon need them again.
    bool is_new = false;
    std::vector<uint8_t> bits;
    /// This is empty while all are 0.
    std::vector<uint32_t> origins;
  };

  Unwritten gather(size_t offset, size_t count) const;
  void scatter(size_t offset, Unwritten value, size_t count);
  Page& listed_page_at(size_t offset);
  /// Call it once the page has so many more unwritten bytes.
  void recount(Page& page, std::ptrdiff_t more);
  void fill(size_t offset, size_t count, uint8_t bits);
  void set(size_t offset, uint8_t bits, uint32_t origin);

  std::vector<Page> pages_;
  size_t unclean_pages_ = 0;
};

}  // namespace pixelrace::emu
