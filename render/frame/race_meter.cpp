#include "render/frame/race_meter.hpp"

namespace pixelrace {

Tally RaceMeter::measure(const RasterRequest& request, const Cell* drawn, Measures wanted, bool fresh) {
  image_ = request.camera_view.image;
  const size_t pixels = image_.area();
  const PixelRect strips{0, 0, TallyPixels::kStrips, image_.bottom};
  TallyPixels tally{
      .rect = strips, .width = image_.right, .drawn = drawn, .tallies = tallies_.reserve(strips.area())};

  if (wanted.faults) {
    const std::pair reference(request.camera_view, facts_of(request.test).draws_clusters);
    if (exact_for_ != reference) {
      exact_for_ = std::nullopt;
      rasteriser_.draw_reference(request, exact_.reserve(pixels));
      exact_for_ = reference;
    }
    tally.exact = exact_.data();
  }
  if (wanted.faults || wanted.crowd) {
    uint32_t* crowd = wanted.crowd ? crowd_.filled(pixels, 0) : nullptr;
    Match* matches = matches_.filled(pixels, 0);
    rasteriser_.feed().for_each_run(request, [&](std::span<const Point> points, const View& view) {
      backend_.run(SurveyPoints{points.data(), points.size(), view, drawn, matches, crowd});
    });
    tally.matches = matches_.data();
    tally.crowd = crowd;
  }
  if (wanted.flicker) {
    const bool first = flicker_for_ != request;
    if (first || fresh) {
      backend_.run(TrackFlicker{image_, drawn, previous_.reserve(pixels), changes_.reserve(pixels), first});
      flicker_frames_ = first ? 1 : flicker_frames_ + 1;
    }
    flicker_for_ = request;
    tally.changes = changes_.data();
  } else {
    flicker_for_ = std::nullopt;
    flicker_frames_ = 0;
  }

  backend_.run(tally);
  host_tallies_.resize(strips.area());
  backend_.download(host_tallies_.data(), tally.tallies, host_tallies_.size() * sizeof(Tally));
  Tally total{};
  for (const Tally& strip : host_tallies_) total.add(strip);
  return total;
}

void RaceMeter::paint(LabView view, const Cell* drawn, const Tally& tally, const Rgb* map, Rgba* pixels) {
  if (view == LabView::kFaults)
    backend_.run(PaintFaults{image_, drawn, exact_.data(), matches_.data(), pixels});
  if (view == LabView::kFlicker)
    backend_.run(PaintCounts{image_, drawn, changes_.data(), flicker_frames_ - 1, map, pixels});
  if (view == LabView::kHeat)
    backend_.run(PaintCounts{image_, drawn, crowd_.data(), tally.largest_crowd, map, pixels});
}

}  // namespace pixelrace
