// A layer as JSON, with its arrays left out.
#pragma once

#include "app/io/files/json.hpp"
#include "render/cloud/layer.hpp"

namespace pixelrace {

/// `name` is that of the layer's file, which its warnings begin with and which may be another next time.
Json manifest_of(const Layer& layer, const std::string& name,
                 const std::function<Json(const Bytes&)>& refer_to);
/// It has no reader of fields. Throws Json::exception.
Layer layer_of(const Json& manifest, const std::string& name,
               const std::function<Bytes(const Json&)>& look_up);

}  // namespace pixelrace
