#include "cuda/emulator/blocks/touched_lines.hpp"

namespace pixelrace::emu {

[[gnu::noinline]] void TouchedLines::grow() {
  buckets_.assign(2 * buckets_.size(), {});
  for (uint32_t line = 0; line < owners_.size(); ++line)
    bucket_of(buffer_->lines[line].address) = {buffer_->lines[line].address, generation_, line};
}

[[gnu::noinline]] LaneMask TouchedLines::claim_cells(Owners& own, const Piece& piece, const Instruction& in,
                                                     bool is_judged, int cell_shift) {
  const size_t count = WriteBuffer::kLineBytes >> cell_shift;
  if (own.first_cell == kNone) {
    if (used_cells_ + count >= kNone) throw std::bad_alloc();
    own.first_cell = static_cast<uint32_t>(std::exchange(used_cells_, used_cells_ + count));
    if (used_cells_ > cells_.size()) cells_.resize(used_cells_);
  }
  ConflictFilter::Cell* cells = &cells_[own.first_cell];
  for (size_t cell = 0; !own.has_cells && (own.read | own.written) != 0 && cell < count; ++cell) {
    const size_t at = cell << cell_shift;
    const uint32_t thread =
        own.thread + (own.element_bytes == 0 ? 0 : at >> std::countr_zero(own.element_bytes));
    cells[cell] = ConflictFilter::cell_after(thread, own.time, (own.read >> at & 1) != 0,
                                             (own.written >> at & 1) != 0, own.is_judged);
  }
  own.has_cells = true;

  const ConflictFilter::Accessor accessor(filter_, piece.warp, in, is_judged);
  const size_t for_a_lane = size_t{in.type.bytes} >> cell_shift;
  LaneMask may_race = 0;
  cells += piece.at >> cell_shift;
  for (int lane = piece.lane; lane < piece.lane + piece.count; ++lane) {
    for (size_t cell = 0; cell < for_a_lane; ++cell)
      may_race |= accessor.visit(*cells++, lane) ? 1U << lane : 0;
  }
  return may_race;
}

}  // namespace pixelrace::emu
