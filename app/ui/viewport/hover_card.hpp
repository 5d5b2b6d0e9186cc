#pragma once

#include "render/model/cloud.hpp"

namespace pixelrace {

/// A point's coordinates, colour and fields, as a tooltip.
class HoverCard {
 public:
  HoverCard() = default;
  /// It may read the point's file.
  HoverCard(const Cloud& cloud, PointId point);
  void draw() const;

 private:
  glm::dvec3 position_{0};
  std::optional<Rgb> colour_;
  std::vector<std::string> fields_;
  std::vector<double> values_;
  size_t more_fields_ = 0;
  std::string problem_;
};

}  // namespace pixelrace
