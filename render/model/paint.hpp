#pragma once

#include "render/core/colour_maps.hpp"
#include "render/model/tallies.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Gives each point of one cloud its colour.
struct Paint {
  enum class Kind : uint8_t { kRgb, kHeight, kField, kClasses };

  Kind kind = Kind::kRgb;
  /// "rgb", "height" or an attribute's name.
  std::string field = "rgb";
  /// Why the file's own colours are not used, where the choice was automatic.
  std::string note;
  /// A unit axis.
  glm::dvec3 up{0, 0, 1};
  /// The ends of the colour map, and what they would be if left automatic.
  double low = 0, high = 1;
  Range usual;
  const Rgb* map = nullptr;
  /// The legend lists these under kClasses. `map` is then a table of classes.
  std::vector<Category> categories;
  /// The field, for each tile.
  std::vector<Column> columns;
  /// Each layer's tint, or kNoTint.
  std::vector<Rgb> tints;
  /// Under kRgb, a file that has no colours gets this one.
  Rgb no_colour = kNoColour;

  /// The result points into host memory.
  PaintedTile apply(const Cloud& cloud, size_t tile) const;
};

struct PaintSource {
  const Cloud& cloud;
  /// The points that automatic ranges are taken from.
  const std::vector<PointId>& sample;
  ColumnCache& columns;
  /// An earlier paint of the same cloud, or null.
  const Paint* earlier;
};

/// Throws UsageError, with the valid names, if the cloud lacks the field. Colour by depth is applied
/// while shading, so here it counts as automatic.
Paint choose_paint(const PaintSource& source, const Colouring& colouring, const glm::dvec3& up,
                   Progress& progress);

/// Each layer's tint, or kNoTint.
std::vector<Rgb> tints_of(const Cloud& cloud, const std::vector<Tint>& tints);

/// What `--colour-by` accepts for this cloud.
std::vector<std::string> colour_fields(const Summary& cloud);
/// The attributes that colouring by `by` may read, of a file with or without colours.
std::vector<std::string> fields_to_colour_by(const std::string& by, bool has_colour);

/// The 2nd and 98th percentile of the finite values, or their whole range if those are equal.
Range robust_range(std::span<double> values);

}  // namespace pixelrace
