// Measuring a race: which pixels are wrong, in what way, and which of them flicker.
#pragma once

#include <array>

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/colour_map.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

enum class Fault : uint8_t { kNone, kLostUpdate, kMismatch, kTorn };
inline constexpr std::array kFaultNames{"right", "lost update", "mismatch", "torn colour"};

/// Orange, sky blue and white differ in lightness and along the blue-yellow axis, which colour blindness
/// spares.
PR_HD constexpr Rgb colour_of(Fault fault) {
  return fault == Fault::kLostUpdate ? 0xF08C00 : fault == Fault::kMismatch ? 0x3D9BFF : 0xFFFFFF;
}

/// Whether some point that landed on a pixel has the colour that it shows, and whether one has its depth too.
struct Match {
  uint8_t colour, whole;
};

/// A pixel is wrong unless it has the depth and the colour of a nearest point. Any of several that tie will
/// do.
PR_HD Fault classify(Cell drawn, Cell exact, Match seen) {
  const bool is_nearest = depth_of(drawn) == depth_of(exact);
  if (drawn == exact || (is_nearest && seen.whole != 0)) return Fault::kNone;
  if (seen.colour == 0 && drawn != kEmptyCell) return Fault::kTorn;
  return is_nearest ? Fault::kMismatch : Fault::kLostUpdate;
}

/// Revisits every point to learn which drawn colours really exist, and how many points each pixel got.
struct SurveyPoints {
  const Point* points;
  size_t count;
  View view;
  const Cell* drawn;
  Match* matches;
  uint32_t* crowd;  // may be null

  size_t cost() const { return view.splat.area(); }

  PR_HD void operator()(size_t thread) const {
    view.for_each_fragment(points[thread], [&](Fragment f) {
      if (f.colour == colour_of(drawn[f.pixel])) {
        atomic_store(&matches[f.pixel].colour, uint8_t{1});
        if (f.depth == depth_of(drawn[f.pixel])) atomic_store(&matches[f.pixel].whole, uint8_t{1});
      }
      if (crowd != nullptr) atomic_add(&crowd[f.pixel], 1U);
    });
  }
};

struct Tally {
  uint32_t covered, lost_updates, mismatches, torn, flickering, largest_crowd;
  PR_HD uint32_t wrong() const { return lost_updates + mismatches + torn; }
  PR_HD void add(const Tally& other) {
    covered += other.covered;
    lost_updates += other.lost_updates;
    mismatches += other.mismatches;
    torn += other.torn;
    flickering += other.flickering;
    largest_crowd = greater(largest_crowd, other.largest_crowd);
  }
};

/// Each thread tallies one strip of a row, so that no counter is shared. All but `drawn` may be null.
struct TallyPixels {
  static constexpr int kStrips = 8;

  PixelRect rect;  // kStrips wide
  int width;
  const Cell* drawn;
  const Cell* exact;
  const Match* matches;
  const uint32_t* changes;
  const uint32_t* crowd;
  Tally* tallies;

  PR_HD void operator()(int strip, int y) const {
    Tally tally{};
    const size_t row = static_cast<size_t>(y) * width;
    for (size_t i = row + width * strip / kStrips; i < row + width * (strip + 1) / kStrips; ++i) {
      tally.covered += drawn[i] != kEmptyCell || (exact != nullptr && exact[i] != kEmptyCell);
      if (exact != nullptr) {
        const Fault fault = classify(drawn[i], exact[i], matches[i]);
        tally.lost_updates += fault == Fault::kLostUpdate;
        tally.mismatches += fault == Fault::kMismatch;
        tally.torn += fault == Fault::kTorn;
      }
      if (changes != nullptr) tally.flickering += changes[i] != 0;
      if (crowd != nullptr) tally.largest_crowd = greater(tally.largest_crowd, crowd[i]);
    }
    tallies[rect.index(strip, y)] = tally;
  }
};

struct TrackFlicker {
  PixelRect rect;
  const Cell* drawn;
  Cell* previous;
  uint32_t* changes;
  bool first_frame;

  PR_HD void operator()(int x, int y) const {
    const uint32_t i = rect.index(x, y);
    changes[i] = first_frame ? 0 : changes[i] + (drawn[i] != previous[i] ? 1 : 0);
    previous[i] = drawn[i];
  }
};

/// A dim grey copy of a pixel, for overlays to stand out from.
PR_HD Rgba dimmed(Rgb colour) { return grey(28 + (red(colour) + 2 * green(colour) + blue(colour)) / 16); }

struct PaintFaults {
  PixelRect rect;
  const Cell* drawn;
  const Cell* exact;
  const Match* matches;
  Rgba* pixels;

  PR_HD void operator()(int x, int y) const {
    const uint32_t i = rect.index(x, y);
    if (exact[i] == kEmptyCell && drawn[i] == kEmptyCell) return;
    const Fault fault = classify(drawn[i], exact[i], matches[i]);
    pixels[i] = fault == Fault::kNone ? dimmed(colour_of(exact[i])) : opaque(colour_of(fault));
  }
};

/// Paints counts from 1 to `largest` on a logarithmic scale.
struct PaintCounts {
  PixelRect rect;
  const Cell* drawn;
  const uint32_t* counts;
  uint32_t largest;
  const Rgb* map;
  Rgba* pixels;

  /// A float's bits are its logarithm to within 0.09, and the same on both back ends.
  PR_HD static float octaves(uint32_t count) {
    return static_cast<float>(bits_of(static_cast<float>(count)) - bits_of(1.0F));
  }

  PR_HD void operator()(int x, int y) const {
    const uint32_t i = rect.index(x, y);
    if (drawn[i] == kEmptyCell) return;
    pixels[i] = counts[i] == 0 ? dimmed(colour_of(drawn[i]))
                               : opaque(look_up(map, octaves(counts[i]) / octaves(greater(largest, 2U))));
  }
};

}  // namespace pixelrace
