#pragma once

#include "render/frame/fragment_drawer.hpp"

namespace pixelrace {

/// Turns a model into cells, each of which holds the depth and the colour of a pixel's nearest point.
class Rasteriser {
 public:
  explicit Rasteriser(const std::shared_ptr<Backend>& backend) : backend_(*backend), residency_(backend) {}

  void set_model(const ModelPtr& model);
  /// Call it before timing a draw, to keep uploads, painting and sorting out of the figure.
  void stage(const RasterRequest& request);

  /// Fills `cells`, one for each pixel of the image. `run` varies the interleaving of a simulated race.
  /// Returns false if some tiles were drawn thinly.
  bool draw(const RasterRequest& request, uint64_t run, Cell* cells);
  /// Draws the exact cells in another way than the request does: the tuned kernel is checked against the
  /// plainest one, and every other against the tuned.
  void draw_reference(const RasterRequest& request, Cell* cells);

  Residency& residency() { return residency_; }
  PointFeed& feed() { return feed_; }
  FragmentDrawer& fragments() { return fragments_; }

 private:
  /// Makes each site's projection, and has the tiles in view uploaded.
  void aim(const RasterRequest& request);
  bool draw_clusters(const RasterRequest& request, Cell* cells);
  void draw_previews(Cell* centres);

  Backend& backend_;
  ModelPtr model_;
  Residency residency_;
  PointFeed feed_{backend_, residency_};
  FragmentDrawer fragments_{backend_, feed_};
  std::vector<Projection> sites_;
  std::optional<std::pair<CameraView, bool>> aimed_for_;
  Buffer<Cell> centres_{backend_};
  Buffer<ColourSum> sums_{backend_};
  Buffer<TilePreview> previews_{backend_};
};

}  // namespace pixelrace
