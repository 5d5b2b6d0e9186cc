#pragma once

#include "render/frame/renderer.hpp"

namespace pixelrace {

struct MethodResult {
  DepthTest test;
  bool simulated;
  Tally tally;
  /// The median of a few frames.
  double ms;
};

struct MethodTable {
  std::string device;
  std::vector<MethodResult> rows;
  /// These say why some tests have no row.
  std::vector<std::string> failures;

  std::string to_csv() const;
};

/// Runs every depth test on the scene's view.
MethodTable compare_methods(Renderer& renderer, Scene scene, const ModelPtr& model, Size size);

}  // namespace pixelrace
