// When a buffer's arrays are inferred, and what is kept of earlier guesses.
#include "cuda/emulator/runtime/recorder/recorder.hpp"

namespace pixelrace::emu {

void Recorder::describe(size_t region, const Launch* launch, std::span<const AccessRun> samples) {
  constexpr int kMostInferences = 4;
  Followed& followed = *find(region);
  std::vector<RecordedArray>& arrays = recording_.buffers[followed.index].arrays;
  const Allocation& allocation = process_.memory.allocation(region);
  const Buffer& buffer = process_.memory[region];
  const bool is_settled = followed.inferences >= kMostInferences ||
                          (followed.inferences > 0 && arrays.size() == 1 && arrays[0].layout.width > 0);
  if (is_the_runtimes_own(allocation) || is_settled || (launch == nullptr && !arrays.empty())) return;
  ArrayLayout given = buffer.texels;
  if (given.pitch == 0) std::tie(given.width, given.pitch) = std::pair(buffer.width, buffer.pitch);
  std::vector<RecordedArray> found = arrays_in(allocation, region, given, launch, samples);
  // The first kernel names it, even if the next calls it something else.
  if (followed.inferences > 0 && found.size() == 1 && arrays[0].name != "buffer")
    found[0].name = arrays[0].name;
  for (RecordedArray& array : found) {
    array.is_written_by_a_kernel = std::ranges::any_of(arrays, [&](const RecordedArray& old) {
      return old.is_written_by_a_kernel && array.offset - old.offset < old.bytes;
    });
  }
  if (followed.inferences == 0 || found.size() >= arrays.size()) arrays = std::move(found);
  followed.inferences += launch != nullptr ? 1 : 0;
}

/// An array that shows no rows takes those of another of the launch's, if that has as many elements.
void Recorder::share_widths(const Changes& changes) {
  std::map<size_t, size_t> widths;
  for (const bool takes : {false, true}) {
    for (const auto& [region, change] : changes) {
      for (RecordedArray& array : recording_.buffers[find(region)->index].arrays) {
        size_t& width = widths[array.bytes / array.layout.element_bytes()];
        if (!takes && width == 0 && array.layout.pitch == 0) width = array.layout.width;
        if (takes && array.layout.width == 0) array.layout.width = width;
      }
    }
  }
}

}  // namespace pixelrace::emu
