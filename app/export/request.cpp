#include "app/export/request.hpp"

#include "app/figures/lab/panel.hpp"
#include "app/figures/slide.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/images/raster_files.hpp"
#include "app/scene/pinning.hpp"
#include "app/scene/scene_file.hpp"
#include "render/lab/method_table.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {

bool ExportRequest::suits_a_slide() const {
  return depth.empty() && index.empty() && frames == 0 && lower_extension(picture) != ".pbm";
}

Size ExportRequest::picture_size(const Scene& shown, const ModelPtr& model) const {
  const bool has_own = shown.size.given || shown.camera.intrinsics.given;
  if (!slide || has_own) return natural_size(shown, model);
  const ImVec2 room = lay_out_slide(area_of(slide_size), shown, true).image.size();
  return {static_cast<int>(room.x), static_cast<int>(room.y)};
}

fs::path ExportRequest::frame_name(const fs::path& file, int frame) const {
  if (frames == 0) return file;
  return file.parent_path() /
         fmt::format("{}-{:04}{}", file.stem().string(), number_of(frame), file.extension().string());
}

std::vector<Output> ExportRequest::outputs(const Progress& progress) const {
  std::vector<Output> all;
  const FileKind& picture_kind = lower_extension(picture) == ".pbm" ? kBitmapKind : kPictureKind;
  for (int frame = 0; frame < std::max(frames, 1); ++frame) {
    progress.check();
    if (!picture.empty()) all.push_back({frame_name(picture, frame), picture_kind});
    if (!depth.empty()) all.push_back({frame_name(depth, frame), depth_file_kind(depth)});
    if (!index.empty()) all.push_back({frame_name(index, frame), kIndexKind});
    if (!points.empty() && has_clouds()) all.push_back({frame_name(points, frame), kPointCloudKind});
  }
  if (!scene.empty()) all.push_back({scene, json_kind(kSceneFormat.name)});
  if (!table.empty()) all.push_back({table, table_kind(MethodTable().to_csv())});
  if (!points.empty() && !has_clouds()) all.push_back({points, kPointCloudKind});
  return all;
}

bool hides_missing_points(const ExportRequest& request, bool is_plan, const Cloud& cloud) {
  return cloud.is_partial &&
         (is_plan || !request.points.empty() || !request.depth.empty() || !request.index.empty());
}

void check_picture_size(const Scene& scene, Size size) {
  check_size(size);
  check_size({size.width * scene.supersample(), size.height * scene.supersample()});
  if (scene.panel() == LabPanel::kNone || !facts_of(scene.panel()).stands_beside) return;
  try {
    check_size(size_beside_a_panel(size));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("with the panel beside it, {}", error.what()));
  }
}

void check_request(const ExportRequest& request, const Scene& scene, Size size, const Progress& progress) {
  if (scene.is_program() && request.draws())
    throw UsageError(
        "this scene holds a whole program, and a scene never runs one. Try pixelrace run --pictures FOLDER "
        "on its file");
  if (!request.picture.empty()) {
    const std::string ending = lower_extension(request.picture);
    if (ending != ".png" && !(ending == ".pbm" && scene.kind == SceneKind::kLine)) {
      throw UsageError(fmt::format("{}: expected a name that ends in .png, or .pbm for the line",
                                   request.picture.string()));
    }
  }
  if (request.draws()) check_picture_size(scene, size);
  std::vector<fs::path> inputs = request.other_inputs;
  for (const std::string& file : scene.source.files()) inputs.emplace_back(file);
  if (request.sequence != nullptr) {
    if (!scene.is_cloud()) throw UsageError("--poses needs a cloud, and so does a sequence");
    Scene posed = scene;
    std::set<std::string> files;  // Frames often share one calibration.
    for (const SequenceFrame& frame : request.sequence->frames) {
      if (frame.camera) pose_camera(*frame.camera, posed.camera);
      check_picture_size(posed, natural_size(posed, nullptr));
      files.insert({frame.cloud, frame.photo, frame.calibration});
    }
    inputs.insert(inputs.end(), files.begin(), files.end());
  }
  if (!request.index.empty()) {
    if (!scene.is_cloud()) throw UsageError("--index-out needs a cloud");
    if (lower_extension(request.index) != ".npy")
      throw UsageError(fmt::format("{}: expected an index file ending in .npy", request.index.string()));
  }
  if (!request.depth.empty() && !scene.is_cloud())
    throw UsageError(fmt::format("only a cloud has depth to write, and this scene is the {}", scene.name()));
  if (!request.table.empty() && !scene.is_cloud()) throw UsageError("--table-out needs a cloud");

  if (!request.points.empty()) {
    if (!scene.is_cloud()) throw UsageError("--points-out needs a cloud");
    check_points_file_name(request.points);
  }
  OutputCheck outputs(inputs, request.if_taken);
  for (const Output& output : request.outputs(progress)) {
    progress.check();
    outputs.add(output);
  }
}

}  // namespace pixelrace
