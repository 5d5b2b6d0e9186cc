#pragma once

#include "render/frame/rasteriser.hpp"

namespace pixelrace {

struct Measures {
  /// Compare with the exact image.
  bool faults = false;
  bool flicker = false;
  /// Count the points on each pixel.
  bool crowd = false;
};

/// Measures drawn cells, and paints what it found over their image.
class RaceMeter {
 public:
  RaceMeter(Backend& backend, Rasteriser& rasteriser) : backend_(backend), rasteriser_(rasteriser) {}

  /// Call it when the model changes.
  void reset() {
    exact_for_.reset();
    flicker_for_.reset();
  }

  void restart_flicker() { flicker_for_ = std::nullopt; }

  /// `fresh` says that the cells are of another run than at the last call.
  Tally measure(const RasterRequest& request, const Cell* drawn, Measures wanted, bool fresh);
  /// The view must be one that the last measure() gathered for.
  void paint(LabView view, const Cell* drawn, const Tally& tally, const Rgb* map, Rgba* pixels);

  /// Gives how many frames were compared for flicker since the view last changed.
  uint32_t flicker_frames() const { return flicker_frames_; }
  /// The exact cells are valid after faults were measured.
  const Cell* exact() const { return exact_.data(); }

 private:
  Backend& backend_;
  Rasteriser& rasteriser_;
  PixelRect image_{};
  /// The exact cells are of this view. The flag says whether they are the reference for the tuned kernel.
  std::optional<std::pair<CameraView, bool>> exact_for_;
  std::optional<RasterRequest> flicker_for_;
  uint32_t flicker_frames_ = 0;
  Buffer<Cell> exact_{backend_};
  Buffer<Match> matches_{backend_};
  Buffer<uint32_t> crowd_{backend_}, changes_{backend_};
  Buffer<Cell> previous_{backend_};
  Buffer<Tally> tallies_{backend_};
  std::vector<Tally> host_tallies_;
};

}  // namespace pixelrace
