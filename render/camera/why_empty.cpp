#include "render/camera/why_empty.hpp"

#include <algorithm>

namespace pixelrace {

const char* why_empty(const Model& model, const Camera& camera) {
  if (model.cloud->size() == 0) return "the cloud has no valid points";
  if (std::ranges::count(model.rules.hidden_layers, false) == 0) return "every layer is hidden";
  if (model.filtered.count == 0)
    return model.request.filtering.filters.empty() ? "every point is withheld"
                                                   : "no point passes the filters";
  if (model.shown.count == 0)
    return model.section ? "no point lies in the slice" : "the clip box hides the whole cloud";
  const Projection image{.rect = {0, 0, camera.lens.width, camera.lens.height}};
  LandingCounts counts{};
  for (const glm::dvec3& place : model.framed.sample) {
    const Float3 at = narrowed(camera.project(place));
    counts.add(image, {at.x + 0.5F, at.y + 0.5F, at.z});
  }
  if (counts.behind == model.framed.sample.size()) return "the cloud is behind the camera";
  return "the cloud is outside the field of view";
}

}  // namespace pixelrace
