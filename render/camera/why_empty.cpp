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
  const std::vector<glm::dvec3>& sample = model.framed.sample;
  const auto behind = [&](const glm::dvec3& p) { return camera.to_camera_space(p).z <= 0; };
  if (std::all_of(sample.begin(), sample.end(), behind)) return "the cloud is behind the camera";
  return "the cloud is outside the field of view";
}

}  // namespace pixelrace
