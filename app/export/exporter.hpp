// These functions turn a scene into files. `render` and the window share them, so they write the same pixels.
#pragma once

#include "app/export/composing.hpp"
#include "app/export/request.hpp"
#include "render/frame/engine.hpp"

namespace pixelrace {

struct SavedFile {
  fs::path file;
  bool carries_scene = false;
  std::vector<std::string> warnings;
  /// This many points were written, if a point cloud was.
  std::optional<uint64_t> points;
};

/// For numbered frames, `file` is the first.
struct Exported : SavedFile {
  /// These are the last frame, and the back end that drew it.
  Shot shot;
  Abilities drawn_on{};
};

/// Writes a PNG with `scene` inside, unless that is null. A scene that would not open again is left out, with
/// a warning. `model` is the scene's, or null. The PNG of a plan states its dpi.
SavedFile save_picture(const Image& image, const Scene* scene, const Model* model, const Destination& to,
                       const Plan& plan = {});

/// The request must have passed check_request().
Exported export_scene(Engine& engine, const Scene& scene, const ModelPtr& model, Size size,
                      const ExportRequest& request, const OnUiThread& on_ui_thread, Progress& progress);

}  // namespace pixelrace
