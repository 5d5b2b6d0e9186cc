#include "app/export/exporter.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/figures/scales.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/images/png.hpp"
#include "app/io/images/raster_files.hpp"
#include "app/loading/load_cloud.hpp"
#include "app/loading/record_numbers.hpp"
#include "app/scene/embedded_scene.hpp"
#include "app/scene/scene_file.hpp"
#include "app/state/model_source.hpp"
#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "render/camera/queries.hpp"

namespace pixelrace {
namespace {

double depth_scale_of(const Scene& scene, const Model& model) {
  return scene.source.depth_scale.value_or(0, kDepthStepsAMetre * model.survey.unit.value_or(metre()).metres);
}

/// Automatic points close the gaps in a picture. In a map that would be depth where nothing was measured.
Scene as_a_map(Scene scene) {
  if (!scene.look.point_size.given && !scene.look.world_size.given) scene.look.point_size = Auto<1>::of({1});
  return scene;
}

/// A profile's line chooses the points, whether the picture shows its slice or the plan.
ModelPtr points_to_write(Scene scene, const ModelPtr& model, const ExportRequest& request,
                         Progress& progress) {
  const bool is_sliced_anew = scene.profile.line.given && !std::exchange(scene.profile.is_on, true);
  ModelPtr points =
      is_sliced_anew ? prepare(model->cloud, ModelRequest(scene), progress, model.get()) : model;
  std::error_code missing;
  if (points->shown.count == 0 && fs::file_size(request.points, missing) > 0 && !missing) {
    throw Error(fmt::format("{} is left as it is, since there is no point to write: {}",
                            request.points.string(), why_empty(*points, {})));
  }
  return points;
}

/// The frame's size is fixed here, since the pose's lens may decide it.
Scene posed_frame(Scene scene, const ModelPtr& model, const CameraPose& pose) {
  pose_camera(pose, scene.camera);
  return pinned(scene, model, natural_size(scene, model));
}

SavedFile save_shot(const Shot& shot, const ExportRequest& request, const Destination& to,
                    const OnUiThread& on_ui_thread, Progress& progress) {
  if (lower_extension(to.path) == ".pbm") {
    write_pbm(to, shot.image);
    return {to.path};
  }
  return save_picture(
      request.slide ? composed_slide(shot, *request.slide, request.slide_size, on_ui_thread, progress)
                    : composed(shot, on_ui_thread, progress),
      request.embed_scene ? &shot.scene : nullptr, shot.model.get(), to, shot.scene.camera.plan);
}

Raster<int64_t> index_of(const Model& model, const CameraView& camera_view, const RecordNumbers& numbers,
                         const Progress& progress) {
  const Raster<uint64_t> ranks = nearest_ranks(model, camera_view, progress);
  Raster<int64_t> index(ranks.width, ranks.height, -1);
  parallel_each(ranks.pixels.size(), 1 << 14, [&](size_t pixel) {
    if (ranks.pixels[pixel] != kNoRank)
      index.pixels[pixel] = static_cast<int64_t>(numbers.of(ranks.pixels[pixel]));
  });
  return index;
}

/// Gives a warning such as "frames 3, 7-9 are empty: the cloud is behind the camera". `frames` is sorted.
std::string empty_frames_warning(const std::vector<int>& frames, const std::string& reason) {
  if (frames.size() == 1) return fmt::format("frame {} is empty: {}", frames[0], reason);
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < frames.size(); first = ++last) {
    while (last + 1 < frames.size() && frames[last + 1] == frames[last] + 1) ++last;
    runs.push_back(last > first ? fmt::format("{}-{}", frames[first], frames[last])
                                : std::to_string(frames[first]));
  }
  return fmt::format("frames {} are empty: {}", fmt::join(runs, ", "), reason);
}

}  // namespace

SavedFile save_picture(const Image& image, const Scene* scene, const Model* model, const Destination& to,
                       const Plan& plan) {
  EmbeddedScene embedded;
  try {
    if (scene != nullptr) embedded = embed_scene(*scene, model, to.path);
  } catch (const std::exception& error) {
    embedded.warnings.push_back(fmt::format("{}; the picture is saved without it", message_of(error)));
  }
  return {write_png(to, image, embedded.text, plan.is_on ? plan.dpi : 0),
          !embedded.text.empty() && embedded.warnings.empty(), embedded.warnings};
}

Exported export_scene(Engine& engine, const Scene& scene, const ModelPtr& model, Size size,
                      const ExportRequest& request, const OnUiThread& on_ui_thread, Progress& progress) {
  if (request.draws()) check_picture_size(scene, size);  // An RGB-D frame's size is known only now.
  if (scene.is_cloud() && !request.keeps_going &&
      hides_missing_points(request, scene.camera.plan.is_on, *model->cloud)) {
    throw Error(
        "some of the points could not be read, so nothing is written; to write the rest, give --keep-going");
  }
  const ModelPtr points = request.points.empty() ? nullptr : points_to_write(scene, model, request, progress);
  const auto to = [&](const fs::path& file) { return Destination(file, request.if_taken, &progress); };
  const std::string scene_text =
      request.scene.empty()
          ? ""
          : stored_text(scene_to_json(pinned(scene, model, size), request.scene), request.scene);
  std::optional<RecordNumbers> numbers;
  if (!request.index.empty()) numbers.emplace(load_request_for(scene), *model->cloud, progress);
  Exported result;
  const int count = request.draws() ? std::max(request.frames, 1) : 0;
  size_t overflowed = 0;
  std::map<std::string, std::vector<int>> empty_frames_by_reason;
  progress.begin("Saving", 2 * static_cast<uint64_t>(count));  // A frame is drawn, then written.
  for (int index = 0; index < count; ++index) {
    Scene frame = request.poses.empty() ? sequence_frame(scene, model, size, index, count, request.fps)
                                        : posed_frame(scene, model, request.poses[index]);
    const Scene map = as_a_map(frame);
    if (request.picture.empty()) frame = map;
    const Size frame_size = frame.size_or(size);
    CameraView camera_view;
    const DepthImage depth = engine.run(progress, [&](Renderer& renderer) {
      result.drawn_on = renderer.backend().abilities();
      // The first frame on a GPU also loads the kernels, which is not what a report's time is about.
      if (request.check && index == 0 && result.drawn_on.frames_are_cheap)
        renderer.draw(frame, model, frame_size);
      result.shot = shoot(renderer, frame, model, frame_size,
                          request.check || (request.slide && !frame.blends(frame.depth_test)));
      if (request.depth.empty() && !numbers) return DepthImage();
      // Depths can be neither averaged nor enlarged, so such a picture's maps get a frame of their own.
      const Frame& drawn = renderer.frame();
      if (drawn.size != frame_size || (map.look != frame.look && drawn.request.camera_view.splat.pixels > 1))
        renderer.draw(map, model, frame_size, {.run = drawn.run});
      camera_view = renderer.frame().request.camera_view;
      return request.depth.empty() ? DepthImage() : renderer.depth();
    });
    progress.advance(1);
    if (scene.is_cloud() && result.shot.frame.tally.covered == 0)
      empty_frames_by_reason[why_empty(*model, result.shot.frame.camera)].push_back(index);
    if (!request.picture.empty()) {
      const SavedFile saved = save_shot(result.shot, request, to(request.frame_name(request.picture, index)),
                                        on_ui_thread, progress);
      if (index == 0) static_cast<SavedFile&>(result) = saved;
    }
    if (!request.depth.empty())
      overflowed += write_depth_file(to(request.frame_name(request.depth, index)), depth,
                                     depth_scale_of(scene, *model));
    if (numbers)
      write_index_file(to(request.frame_name(request.index, index)),
                       index_of(*model, camera_view, *numbers, progress));
    if (index + 1 < count) progress.advance(1);
  }
  if (!request.points.empty()) {
    const WrittenPoints written =
        write_shown_points(load_request_for(scene), *points, to(request.points), progress);
    if (count == 0) result.file = request.points;
    result.points = written.points;
    result.warnings.insert(result.warnings.end(), written.warnings.begin(), written.warnings.end());
    if (written.points == 0)
      result.warnings.push_back(
          fmt::format("{} holds no point: {}", request.points.string(), why_empty(*points, {})));
  }
  if (!request.scene.empty()) write_text(to(request.scene), scene_text);
  if (!request.table.empty()) {
    const auto compare = [&](Renderer& renderer) { return compare_methods(renderer, scene, model, size); };
    const std::optional<MethodTable>& shown = result.shot.lab.table;
    write_text(to(request.table), (shown ? *shown : engine.run(progress, compare)).to_csv());
  }

  for (const std::string& warning : engine.take_warnings()) result.warnings.push_back(warning);
  for (const auto& [reason, frames] : empty_frames_by_reason)
    result.warnings.push_back(request.frames > 0 ? empty_frames_warning(frames, reason)
                                                 : "the picture is empty: " + reason);
  const CameraSettings& camera = scene.camera;
  if (count > 0 && scene.is_cloud() && camera.plan.is_on && !camera.target.given &&
      crops(result.shot.frame.camera, *model))
    result.warnings.emplace_back("at this scale the plan does not fit the sheet, and shows its middle");
  if (overflowed > 0) {
    result.warnings.push_back(
        fmt::format("{}: {} pixels are deeper than {:g}, which overflows 16 bits, and are left empty; lower "
                    "--depth-scale, or write .pfm or .npy",
                    request.depth.string(), overflowed, 65535 / depth_scale_of(scene, *model)));
  }
  return result;
}

}  // namespace pixelrace
