// From a scene to files. `render` and the window share all of it, so they write the same pixels.
#pragma once

#include <filesystem>
#include <functional>

#include "app/export/shot.hpp"

namespace pixelrace {

struct ExportRequest {
  /// .png, or .pbm for the line.
  std::filesystem::path picture;
  /// Empty for none.
  std::filesystem::path depth;
  bool embed_scene = true;
  /// Numbered frames, if above 0.
  int frames = 0;
  double fps = 30;
  bool check = false;
};

/// Runs a task on the thread that may use Dear ImGui, and waits for it.
using OnUiThread = std::function<void(const std::function<void()>&)>;

struct Exported {
  /// The last frame.
  Shot shot;
  std::vector<std::string> warnings;
};

/// Throws if the file's folder is missing, or if writing it would destroy an input.
void check_output(const std::filesystem::path& file, const Source& source);
/// Throws for a request that cannot work, before any time is spent on it.
void check_request(const ExportRequest& request, const Scene& scene);

/// Magnifies the shot, lays its legend and panel over it, and writes it.
void save_shot(const Shot& shot, const std::filesystem::path& file, bool embed_scene,
               const OnUiThread& on_ui_thread);

Exported export_scene(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size,
                      const ExportRequest& request, const OnUiThread& on_ui_thread, Progress& progress);

/// "name.png" becomes "name-0007.png".
std::filesystem::path numbered(const std::filesystem::path& file, int index);

/// A name in the working folder that neither exists nor has been handed out before.
std::filesystem::path fresh_file_name(const char* ending);

}  // namespace pixelrace
