#include "render/model/shapes.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "render/core/round_numbers.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {
namespace {

std::pair<int, int> level_axes(const glm::dvec3& up) { return {up.x != 0 ? 1 : 0, up.z != 0 ? 1 : 2}; }

}  // namespace

ClipBox::ClipBox(const Clip& clip, const Cloud& cloud, const Survey& survey, const glm::dvec3& up)
    : axes(glm::rotate(glm::dmat4(1), -glm::radians(clip.turn), up)), stretch(survey.stretch) {
  const glm::dvec3 low = clip.min.given ? to_vector(clip.min) : cloud.min,
                   high = clip.max.given ? to_vector(clip.max) : cloud.max;
  centre = (low + high) / 2.0;
  half = glm::max(high - low, 0.0) / 2.0 * stretch;
}

void ClipBox::move_face(int axis, double side, double by) {
  by = std::max(by, -2 * half[axis]);
  half[axis] += by / 2;
  centre += axes[axis] * (side * by / 2) / stretch;
}

void ClipBox::store(Clip& clip) const {
  clip.min = to_setting(centre - half / stretch);
  clip.max = to_setting(centre + half / stretch);
}

Section::Section(const Profile& profile, const Survey& survey, const glm::dvec3& up_axis)
    : start(0), end(0), up(up_axis), stretch(survey.stretch) {
  const auto [first, second] = level_axes(up);
  start[first] = profile.line[0];
  start[second] = profile.line[1];
  end[first] = profile.line[2];
  end[second] = profile.line[3];
  length = glm::length((end - start) * stretch);
  along = (end - start) * stretch / length;
  away = glm::cross(up, along);
  width = profile.width.value_or(0, round_up_to_125(std::max(4 * survey.spacing, length / 200)));
}

Auto<4> line_between(const glm::dvec3& from, const glm::dvec3& to, const glm::dvec3& up) {
  const auto [first, second] = level_axes(up);
  return Auto<4>::of({from[first], from[second], to[first], to[second]});
}

}  // namespace pixelrace
