#pragma once

#include "render/cloud/point_order.hpp"
#include "render/frame/fragment_drawer.hpp"

namespace pixelrace {

/// A packed cloud in a back end's memory. It never changes, so back ends on one GPU can share it.
class ResidentCloud {
 public:
  ResidentCloud(std::shared_ptr<Backend> backend, ModelPtr model);

  bool serves(const Backend& backend, const ModelPtr& model) const {
    return model == model_ && backend.abilities().memory == backend_->abilities().memory;
  }
  const Model& model() const { return *model_; }
  const ClusterArrays& clusters() const { return clusters_; }

 private:
  std::shared_ptr<Backend> backend_;
  ModelPtr model_;
  Buffer<Group> groups_{*backend_};
  Buffer<Leaf> leaves_{*backend_};
  Buffer<Float3> seeds_{*backend_};
  Buffer<uint8_t> positions_{*backend_}, colours_{*backend_};
  ClusterArrays clusters_{};
};

using ResidentCloudPtr = std::shared_ptr<const ResidentCloud>;

/// Keeps a model in a back end's memory, and turns it into cells.
class Rasteriser {
 public:
  explicit Rasteriser(std::shared_ptr<Backend> backend) : owner_(std::move(backend)), backend_(*owner_) {}

  void set_model(const ModelPtr& model);
  /// Null without a model.
  const ResidentCloudPtr& cloud() const { return cloud_; }
  /// Spares the next set_model() its upload, if `cloud` is of that model and within this back end's reach.
  void offer(ResidentCloudPtr cloud) { offered_ = std::move(cloud); }

  /// The points for all but the tuned kernels, in the back end's memory. Call it before timing a
  /// draw, to keep the sorting and the upload out of the figure.
  std::span<const Point> stage_points(const RasterRequest& request);
  /// The same points on the host, as last staged.
  std::span<const Point> host_points() const { return ordered_.points(); }

  /// Fills `cells`, one for each pixel of the image. `run` varies the interleaving of a simulated race.
  void draw(const RasterRequest& request, uint64_t run, Cell* cells);
  /// The exact cells by another way than the request's: the tuned kernel is checked against the plainest one,
  /// and every other against the tuned.
  void draw_reference(const RasterRequest& request, Cell* cells);

  FragmentDrawer& fragments() { return fragments_; }

 private:
  void draw_clusters(const RasterRequest& request, Cell* cells);

  std::shared_ptr<Backend> owner_;
  Backend& backend_;
  ResidentCloudPtr cloud_, offered_;

  OrderedPoints ordered_;
  Buffer<Point> points_{backend_};
  const Point* staged_ = nullptr;

  Buffer<Cell> centres_{backend_};
  Buffer<ColourSum> sums_{backend_};
  FragmentDrawer fragments_{backend_};
};

}  // namespace pixelrace
