#include "cuda/emulator/blocks/write_buffer.hpp"

#include "cuda/base/parallel.hpp"

namespace pixelrace::emu {
namespace {

/// Calls `visit` with each unbroken piece of what the line holds: its allocation, its offset there and its
/// bytes.
template <class Visit>
void for_each_written_piece(const WriteBuffer::Line& line, std::span<Allocation> global, const Visit& visit) {
  const size_t region = far_region_of(line.address), offset = line.address - far_address(region);
  for (uint64_t left = line.written; left != 0; left &= left + (left & -left)) {
    const size_t at = std::countr_zero(left);
    visit(global[region], offset + at, std::span(line.bytes).subspan(at, std::countr_one(left >> at)));
  }
}

}  // namespace

void WriteBuffer::write_unwritten(Line& line, size_t at, Unwritten missing, size_t count) {
  if (line.unwritten == 0) {
    may_change_shadows = true;
    unwritten_.emplace_back();
    line.unwritten = static_cast<uint32_t>(unwritten_.size());
  }
  write_bytes(&unwritten_[line.unwritten - 1].bits[at], missing.bits, count);
  std::fill_n(&unwritten_[line.unwritten - 1].origins[at], count, missing.origin);
}

void WriteBuffer::overlay_bytes(const Line& line, size_t at, size_t count, Word& value, Word& missing) const {
  for (size_t byte = 0; byte < count; ++byte) {
    if ((line.written >> (at + byte) & 1) == 0) continue;
    const Word others = ~(Word{UINT8_MAX} << 8 * byte);
    const Word bits = line.unwritten != 0 ? unwritten_[line.unwritten - 1].bits[at + byte] : 0;
    value = (value & others) | Word{line.bytes[at + byte]} << 8 * byte;
    missing = (missing & others) | bits << 8 * byte;
  }
}

bool WriteBuffer::changes_nothing(std::span<Allocation> global) const {
  bool is_the_same = atomics_.empty();
  for (const Line& line : lines) {
    for_each_written_piece(
        line, global, [&](Allocation& buffer, size_t offset, std::span<const uint8_t> bytes) {
          is_the_same =
              is_the_same && std::ranges::equal(bytes, buffer.bytes().subspan(offset, bytes.size()));
        });
  }
  return is_the_same;
}

void WriteBuffer::land(std::span<const WriteBuffer* const> buffers, std::span<Allocation> global) {
  constexpr size_t kLinesWorthSharing = 512;
  size_t lines = 0;
  for (const WriteBuffer* buffer : buffers) lines += buffer->lines.size();
  if (lines == 0) return;
  const auto copy = [&](size_t index) {
    for (const Line& line : buffers[index]->lines) {
      for_each_written_piece(line, global,
                             [](Allocation& buffer, size_t offset, std::span<const uint8_t> bytes) {
                               if (bytes.size() == kLineBytes)
                                 return void(std::memcpy(&buffer.bytes()[offset], bytes.data(), kLineBytes));
                               std::ranges::copy(bytes, &buffer.bytes()[offset]);
                             });
    }
  };
  if (lines < kLinesWorthSharing) {
    for (size_t index = 0; index < buffers.size(); ++index) copy(index);
  } else {
    parallel_each(buffers.size(), blocks_for(kLinesWorthSharing * buffers.size(), 4 * lines), copy);
  }

  // Neighbouring pieces are marked as one, so that a whole page never needs a list of its unwritten bits.
  Allocation* marked = nullptr;
  size_t begin = 0, end = 0;
  for (const WriteBuffer* each : buffers) {
    if (!each->may_change_shadows) continue;
    for (const Line& line : each->lines) {
      for_each_written_piece(
          line, global, [&](Allocation& buffer, size_t offset, std::span<const uint8_t> bytes) {
            if (line.unwritten != 0) {
              const auto& [bits, origins] = each->unwritten_[line.unwritten - 1];
              for (size_t at = offset; at < offset + bytes.size(); ++at)
                buffer.shadow.write(at, {bits[at % kLineBytes], origins[at % kLineBytes]}, 1);
              return;
            }
            if (&buffer != marked || offset != end) {
              if (marked != nullptr) marked->shadow.mark_written(begin, end - begin);
              marked = &buffer;
              begin = offset;
            }
            end = offset + bytes.size();
          });
    }
  }
  if (marked != nullptr) marked->shadow.mark_written(begin, end - begin);
}

void WriteBuffer::do_atomics() const {
  for (const auto& [in, place, operand] : atomics_)
    write_bytes(place, after_atomic(*in, Space::kGlobal, read_bytes(place, in->type.bytes), operand, 0),
                in->type.bytes);
}

}  // namespace pixelrace::emu
