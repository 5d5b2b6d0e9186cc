#pragma once

#include "render/frame/raster_request.hpp"
#include "render/frame/residency.hpp"

namespace pixelrace {

/// Unpacks a model for the kernels that take a thread for each point, as runs of points that share a site.
/// A small cloud is kept unpacked. In a large one each tile is a run, and only one is unpacked at a time.
/// A request's order holds within each run.
class PointFeed {
 public:
  struct Run {
    size_t first_tile, end_tile;
    /// `first_point` counts through all of the cloud's points.
    size_t first_point, points;
  };

  PointFeed(Backend& backend, Residency& residency) : backend_(backend), residency_(residency) {}

  void set_model(const ModelPtr& model);
  /// Call it first. For a small cloud it does the unpacking and sorting, and so keeps them out of a timed
  /// draw. The depth orders are sorted again whenever the camera turns.
  void stage(const RasterRequest& request);
  /// The version changes whenever the runs' points do.
  uint64_t version() const { return version_; }

  std::span<const Run> runs() const { return runs_; }
  View view_of(const Run& run, const CameraView& camera_view) const;
  bool may_see(const Run& run, const View& view) const;
  /// The points are in the back end's memory, and last until the next call.
  std::span<const Point> points(const Run& run);

  /// Calls `use(points, view)` for each run that may be seen.
  template <class Use>
  void for_each_run(const RasterRequest& request, Use use) {
    stage(request);
    for (const Run& run : runs_) {
      if (const View view = view_of(run, request.camera_view); may_see(run, view)) use(points(run), view);
    }
  }

 private:
  struct Key {
    PointOrder order = PointOrder::kFile;
    glm::dvec3 forward{0};
    uint64_t seed = 0;
    bool operator==(const Key&) const = default;
  };

  void unpack(const Run& run, Point* points);
  void reorder(std::span<Point> points, const Site& site) const;

  Backend& backend_;
  Residency& residency_;
  ModelPtr model_;
  std::vector<Run> runs_;
  bool keeps_all_ = false, is_staged_ = false;
  Key key_;
  uint64_t version_ = 0;
  const Run* unpacked_ = nullptr;
  Buffer<Point> points_{backend_};
  Buffer<uint32_t> places_{backend_};
  /// A GPU's points are put in order here.
  BigArray<Point> host_copy_;
};

}  // namespace pixelrace
