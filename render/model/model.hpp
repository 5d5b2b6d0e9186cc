#pragma once

#include <memory>

#include "render/cloud/pieces.hpp"
#include "render/model/paint.hpp"
#include "render/model/selection.hpp"

namespace pixelrace {

/// The settings that decide which points a model shows, and in which colours.
struct ModelRequest {
  Colouring colouring;
  UpAxis up_axis = UpAxis::kAuto;
  Filtering filtering;
  NamedUnits units;
  /// These are left empty unless they cut.
  Clip clip;
  Profile profile;
  /// Points that have no colour are grey, since white would vanish.
  bool is_on_paper = false;

  ModelRequest() = default;
  explicit ModelRequest(const Scene& scene);

  /// Changes what the scene has that would ask for another model.
  void impose_on(Scene& scene) const;

  bool operator==(const ModelRequest&) const = default;
};

/// A cloud made ready to draw. It never changes, so threads and back ends can share it.
struct Model {
  CloudPtr cloud;
  ModelRequest request;
  Survey survey;
  /// Spread evenly over the whole cloud.
  std::vector<PointId> sample;
  std::shared_ptr<ColumnCache> columns;

  /// The points that the filters leave. Automatic colour ranges are of these, so that a cut changes none.
  Selection filtered;
  std::vector<PointId> filtered_sample;
  Extent filtered_extent;
  /// The gap between them, which automatic points close.
  double filtered_spacing = 0;
  /// One for each filter.
  std::vector<Histogram> histograms;

  /// Those that the clip box and the profile leave of them, and the rules for all of that.
  Selection shown;
  Rules rules;
  /// What a view frames: the shown points or, if there are none, the whole cloud.
  Extent framed;
  /// The slice of the profile, if one is on show.
  std::optional<Section> section;

  Paint paint;
  /// The cloud's tiles with that paint and those masks, in host memory.
  std::vector<PaintedTile> tiles;

  glm::dvec3 up(UpAxis axis) const;
  glm::dvec3 up() const { return up(request.up_axis); }
};

using ModelPtr = std::shared_ptr<const Model>;

/// Does only the work that `earlier` has not done: it may be of the same cloud, or of a part of it. Throws
/// UsageError if the request does not suit the cloud, as when its files differ in their units.
ModelPtr prepare(CloudPtr cloud, const ModelRequest& request, Progress& progress,
                 const Model* earlier = nullptr);

/// A quicker way, for a cloud of which only depths are drawn, with points of a size in pixels. It finds
/// neither colours nor spacing, and its survey is of `sample_size` points.
ModelPtr prepare_for_depths(CloudPtr cloud, const ModelRequest& request, size_t sample_size,
                            Progress& progress);

/// A cloud of one source, kept in memory.
CloudPtr build_cloud(PieceSource source, bool on_gpu, Progress& progress);

}  // namespace pixelrace
