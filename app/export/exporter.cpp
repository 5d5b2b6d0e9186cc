#include "app/export/exporter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/export/drawing.hpp"
#include "app/figures/lab/panel.hpp"
#include "app/figures/overlays.hpp"
#include "app/figures/resampling.hpp"
#include "app/io/files/files.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/images/depth_file.hpp"
#include "app/io/images/pbm.hpp"
#include "app/io/images/png.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

Image with_overlays(const Shot& shot, const OnUiThread& on_ui_thread) {
  const Size size = shot.frame.size;
  const Region region = magnified_region(shot.scene.presentation, size);
  Image image = shot.scene.presentation.magnify > 1 ? magnified(shot.image, region) : shot.image;
  if (!has_overlays(shot.scene)) return image;
  const Placement placement{{{0, 0}, {static_cast<float>(size.width), static_cast<float>(size.height)}},
                            region};
  const float scale = std::clamp(
      std::min(static_cast<float>(size.height) / 600, static_cast<float>(size.width) / 640), 0.7F, 12.0F);
  Drawing drawing;
  on_ui_thread([&] {
    drawing = Drawing::record(size, scale, [&] {
      draw_overlays(*ImGui::GetBackgroundDrawList(),
                    {shot.scene, *shot.model, shot.frame, shot.lab, placement});
    });
  });
  drawing.paint(image);
  return image;
}

/// The plot and the inspector stand beside their image. The other panels take its place.
Image with_panel(const Image& picture, const Shot& shot, const OnUiThread& on_ui_thread) {
  const LabPanel panel = shot.scene.lab.panel;
  const bool beside = panel == LabPanel::kPlot || panel == LabPanel::kInspector;
  const int left = beside ? picture.width : 0, width = beside ? picture.height * 5 / 6 + 1 : picture.width;
  Image image(left + width, picture.height);
  for (int y = 0; beside && y < picture.height; ++y)
    std::copy_n(&picture.at(0, y), picture.width, &image.at(0, y));
  const float tallest = panel == LabPanel::kTable || panel == LabPanel::kStepper ? 350 : 540;
  const float scale = std::clamp(
      std::min(static_cast<float>(picture.height) / tallest, static_cast<float>(width) / 450), 0.5F, 12.0F);
  Drawing drawing;
  on_ui_thread([&] {
    Scene scene = shot.scene;
    LabResults results = shot.lab;
    drawing = Drawing::record({image.width, image.height}, scale, [&] {
      draw_lab_panel({scene, results, shot.frame, false},
                     {{static_cast<float>(left), 0}, ImGui::GetIO().DisplaySize});
    });
  });
  drawing.paint(image);
  return image;
}

}  // namespace

void check_output(const fs::path& file, const Source& source) {
  const fs::path folder = fs::absolute(file).parent_path();
  if (!fs::is_directory(folder))
    throw Error(fmt::format("{}: cannot write it, as there is no folder {}", file.string(), folder.string()));
  std::vector<std::string> inputs = source.inputs;
  inputs.push_back(source.depth);
  std::error_code missing;
  for (const std::string& input : inputs) {
    if (fs::equivalent(file, input, missing))
      throw UsageError(file.string() + ": this is also an input; choose another name");
  }
}

void check_request(const ExportRequest& request, const Scene& scene) {
  const std::string ending = lower_extension(request.picture);
  if (ending != ".png" && !(ending == ".pbm" && scene.kind == SceneKind::kLine)) {
    throw UsageError(
        fmt::format("{}: expected a name that ends in .png, or .pbm for the line", request.picture.string()));
  }
  if (!request.depth.empty()) {
    if (!scene.is_cloud())
      throw UsageError(
          fmt::format("only a cloud has depth to write, and this scene is the {}", scene.name()));
    if (fs::weakly_canonical(fs::absolute(request.depth)) ==
        fs::weakly_canonical(fs::absolute(request.picture))) {
      throw UsageError("the picture and the depth need different names");
    }
    check_depth_file_name(request.depth);
    check_output(request.depth, scene.source);
  }
  check_output(request.picture, scene.source);
}

void save_shot(const Shot& shot, const fs::path& file, bool embed_scene, const OnUiThread& on_ui_thread) {
  if (lower_extension(file) == ".pbm") return write_pbm(file, shot.image);
  Image image = with_overlays(shot, on_ui_thread);
  if (shot.scene.is_cloud() && shot.scene.lab.panel != LabPanel::kNone)
    image = with_panel(image, shot, on_ui_thread);
  write_png(file, image, embed_scene ? scene_to_text(shot.scene, file) : "");
}

Exported export_scene(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size,
                      const ExportRequest& request, const OnUiThread& on_ui_thread, Progress& progress) {
  Exported result;
  const int count = std::max(request.frames, 1);
  size_t overflowed = 0;
  progress.begin("Saving", count);
  for (int index = 0; index < count; ++index) {
    const auto name = [&](const fs::path& file) { return request.frames > 0 ? numbered(file, index) : file; };
    const Scene frame = sequence_frame(scene, model, size, index, count, request.fps);
    result.shot = shoot(renderer, frame, model, size, {.check = request.check});
    save_shot(result.shot, name(request.picture), request.embed_scene, on_ui_thread);
    if (!request.depth.empty()) {
      // Depths cannot be averaged, so a supersampled picture gets its depth from a frame of its own size.
      if (renderer.frame().size != size) renderer.draw(frame, model, size);
      overflowed += write_depth_file(name(request.depth), renderer.depth(), scene.source.depth_scale);
    }
    progress.advance(1);
  }
  if (scene.is_cloud() && result.shot.frame.tally.covered == 0) {
    result.warnings.push_back(
        fmt::format("the picture is empty: {}", why_empty(scene, *model, result.shot.frame.camera)));
  }
  if (overflowed > 0) {
    result.warnings.push_back(fmt::format(
        "{}: {} pixels are deeper than {:g} and overflow 16 bits; lower --depth-scale, or write .pfm or .npy",
        request.depth.string(), overflowed, 65535 / scene.source.depth_scale));
  }
  return result;
}

fs::path numbered(const fs::path& file, int index) {
  return file.parent_path() /
         fmt::format("{}-{:04}{}", file.stem().string(), index, file.extension().string());
}

fs::path fresh_file_name(const char* ending) {
  static int next = 1;  // an earlier save may still be on its way to the disk
  while (true) {
    const fs::path name = fmt::format("pixelrace-{:03}{}", next++, ending);
    if (!fs::exists(name)) return fs::absolute(name);
  }
}

}  // namespace pixelrace
