#pragma once

#include "render/frame/renderer.hpp"

namespace pixelrace {

/// A point that landed on the inspected pixel, and the thread that drew it.
struct Landing {
  Cell cell;
  /// The thread is numbered within its batch of fragments.
  size_t batch, thread, block;
  /// The warp is numbered within its block.
  int warp, lane;
};

struct PixelSchedule {
  Stepping stepping;
  /// The schedule is what really happened, and not only a way for the same fragments to go wrong.
  bool made_the_pixel;
};

struct Inspection {
  int x = 0, y = 0;
  /// The nearest comes first, so the first should have won.
  std::vector<Landing> landings;
  Cell drawn = kEmptyCell;
  Fault fault = Fault::kNone;
  /// The pixel shows this landing's colour. A torn colour has no winner.
  std::optional<size_t> winner;
  /// The landings that could have written the depth, and each byte of the colour. A pixel keeps only values,
  /// so where several have the same, the writer is unknown.
  std::vector<size_t> depth_writers;
  std::array<std::vector<size_t>, 3> byte_writers;
  /// Only a wrong pixel has a schedule.
  std::optional<PixelSchedule> schedule;
};

/// Looks into the renderer's last frame, which must be of a cloud. Without a pixel it takes a wrong one
/// near the middle, if the frame was checked and has any.
Inspection inspect(Renderer& renderer, const Auto<2>& pixel);

/// For a wrong pixel of the renderer's last frame: the schedule that made it if the race was simulated, and
/// otherwise, or if that cannot be told apart from the other pixels, one that breaks the same fragments.
std::optional<PixelSchedule> schedule_of(Renderer& renderer, const Inspection& pixel);

}  // namespace pixelrace
