#pragma once

#include "cuda/device/buffer.hpp"
#include "render/cloud/point_order.hpp"

namespace pixelrace {

/// One way of finding each pixel's nearest point.
struct RasterRequest {
  View view;
  DepthTest test = DepthTest::kAtomic;
  /// Averages the front points; only DepthTest::kAtomic does.
  bool blend = false;
  int block_size = 256;
  PointOrder order = PointOrder::kFile;
  uint64_t seed = 1;
  bool operator==(const RasterRequest&) const = default;
};

/// Keeps a model in a back end's memory, and turns it into cells.
class Rasteriser {
 public:
  explicit Rasteriser(Backend& backend) : backend_(backend) {}

  void set_model(const ModelPtr& model);

  /// The points for the one-thread-a-point kernels, in the back end's memory. Call it before timing a
  /// draw, to keep the sorting and the upload out of the figure.
  std::span<const Point> stage_points(const RasterRequest& request);
  /// The same points on the host, as last staged.
  std::span<const Point> host_points() const { return ordered_.points(); }

  /// Fills `cells`, one for each pixel of the image. `run` varies the interleaving of a simulated race.
  void draw(const RasterRequest& request, uint64_t run, Cell* cells);

 private:
  void draw_clusters(const RasterRequest& request, Cell* cells);
  void release_model();

  Backend& backend_;
  ModelPtr model_;
  ClusterArrays clusters_{};
  Buffer<Group> groups_{backend_};
  Buffer<Leaf> leaves_{backend_};
  Buffer<Float3> seeds_{backend_};
  Buffer<uint8_t> positions_{backend_}, colours_{backend_};

  OrderedPoints ordered_;
  Buffer<Point> points_{backend_};
  const Point* staged_ = nullptr;

  Buffer<Cell> centres_{backend_};
  Buffer<ColourSum> sums_{backend_};
  Buffer<uint32_t> depths_{backend_}, locks_{backend_};
  Buffer<uint8_t> rgb_{backend_};
};

}  // namespace pixelrace
