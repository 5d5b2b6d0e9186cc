// The clip box and the profile, with nothing left automatic. Directions and lengths are in stretched space.
#pragma once

#include "render/model/survey.hpp"
#include "render/scene/marks.hpp"

namespace pixelrace {

struct ClipBox {
  glm::dvec3 centre, half;
  /// Where the turn takes x, y and z.
  glm::dmat3 axes;
  glm::dvec3 stretch;

  ClipBox(const Clip& clip, const Cloud& cloud, const Survey& survey, const glm::dvec3& up);

  /// Each share runs from -1 to 1 between two faces.
  glm::dvec3 place_at(const glm::dvec3& shares) const { return centre + axes * (shares * half) / stretch; }
  /// Moves the face at `side`, -1 or 1, outward. It stops at the face across from it.
  void move_face(int axis, double side, double by);
  void store(Clip& clip) const;
};

struct Section {
  /// The line's ends lie at height 0.
  glm::dvec3 start, end;
  /// These point to the right, away and upward, as the profile is seen.
  glm::dvec3 along, away, up;
  double length, width;
  glm::dvec3 stretch;

  /// The profile must have a line.
  Section(const Profile& profile, const Survey& survey, const glm::dvec3& up_axis);

  /// `height` is in the file's own unit.
  glm::dvec3 place_at(double distance, double aside, double height) const {
    return start + (along * distance + away * aside) / stretch + up * height;
  }
  double distance_of(const glm::dvec3& place) const { return glm::dot((place - start) * stretch, along); }
  double aside_of(const glm::dvec3& place) const { return glm::dot((place - start) * stretch, away); }
};

/// A profile's line between two places, whatever their heights.
Auto<4> line_between(const glm::dvec3& from, const glm::dvec3& to, const glm::dvec3& up);

}  // namespace pixelrace
