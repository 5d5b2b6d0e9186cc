#include "app/export/exporter.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/export/frame_loader.hpp"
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
ModelPtr points_to_write(Scene scene, const ModelPtr& model, const fs::path& file, Progress& progress) {
  const bool is_sliced_anew = scene.profile.line.given && !std::exchange(scene.profile.is_on, true);
  ModelPtr points =
      is_sliced_anew ? prepare(model->cloud, ModelRequest(scene), progress, model.get()) : model;
  std::error_code missing;
  if (points->shown.count == 0 && fs::file_size(file, missing) > 0 && !missing) {
    throw Error(fmt::format("{} is left as it is, since there is no point to write: {}", file.string(),
                            why_empty(*points, {})));
  }
  return points;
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
std::string empty_frames_warning(const std::vector<uint64_t>& frames, const std::string& reason) {
  if (frames.size() == 1) return fmt::format("frame {} is empty: {}", frames[0], reason);
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < frames.size(); first = ++last) {
    while (last + 1 < frames.size() && frames[last + 1] == frames[last] + 1) ++last;
    runs.push_back(last > first ? fmt::format("{}-{}", frames[first], frames[last])
                                : std::to_string(frames[first]));
  }
  return fmt::format("frames {} are empty: {}", fmt::join(runs, ", "), reason);
}

/// Writes the files of one request, and gathers its warnings.
class Exporter {
 public:
  Exporter(Engine& engine, const ExportRequest& request, const OnUiThread& on_ui_thread, Progress& progress)
      : engine_(engine), request_(request), on_ui_thread_(on_ui_thread), progress_(progress) {}

  Exported run(const Scene& scene, const ModelPtr& model, Size size) {
    if (request_.draws()) check_picture_size(scene, size);  // An RGB-D frame's size is known only now.
    if (scene.is_cloud()) require_whole(scene, *model);
    const bool writes_points_once = !request_.points.empty() && !request_.has_clouds();
    const ModelPtr points =
        writes_points_once ? points_to_write(scene, model, request_.points, progress_) : nullptr;
    const std::string scene_text =
        request_.scene.empty()
            ? ""
            : stored_text(scene_to_json(pinned(scene, model, size), request_.scene), request_.scene);
    if (!request_.index.empty() && !request_.has_clouds())
      numbers_.emplace(load_request_for(scene), *model->cloud, progress_);
    const int count = request_.draws() || request_.has_clouds() ? std::max(request_.frames, 1) : 0;
    progress_.begin("Saving", 2 * static_cast<uint64_t>(count));  // A frame is drawn, then written.
    if (request_.sequence != nullptr) {
      write_sequence(scene, model, size, count);
    } else {
      for (int index = 0; index < count; ++index)
        write_frame(sequence_frame(scene, model, size, index, count, request_.fps), model, index);
    }
    if (writes_points_once) write_points(scene, *points, request_.points, progress_);
    if (!request_.scene.empty()) write_text(to(request_.scene), scene_text);
    if (!request_.table.empty()) {
      const auto compare = [&](Renderer& renderer) { return compare_methods(renderer, scene, model, size); };
      const std::optional<MethodTable>& shown = result_.shot.lab.table;
      write_text(to(request_.table), (shown ? *shown : engine_.run(progress_, compare)).to_csv());
    }
    add_warnings(scene, model);
    return std::move(result_);
  }

 private:
  Destination to(const fs::path& file) const { return {file, request_.if_taken, &progress_}; }
  void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      if (warned_.insert(warning).second) result_.warnings.push_back(warning);
    }
  }

  void require_whole(const Scene& scene, const Model& model) const {
    if (request_.keeps_going || !hides_missing_points(request_, scene.camera.plan.is_on, *model.cloud))
      return;
    throw Error(request_.has_clouds() ? scene.source.inputs[0] +
                                            ": some of its points could not be read, so the frames stop "
                                            "here; to go on, give --keep-going"
                                      : "some of the points could not be read, so nothing is written; to "
                                        "write the rest, give --keep-going");
  }

  void write_sequence(const Scene& scene, const ModelPtr& model, Size size, int count) {
    // A camera that frames each cloud by itself would shake.
    FrameLoader frames(scene.camera.is_calibrated() ? scene : pinned(scene, model, size), model, request_);
    for (int index = 0; index < count; ++index) {
      const auto [frame, own] = frames.next(progress_);
      if (request_.has_clouds() && own != model) warn(own->cloud->warnings);
      require_whole(frame, *own);
      // The frame's lens or photograph may decide its size.
      if (request_.draws()) write_frame(pinned(frame, own, natural_size(frame, own)), own, index);
      if (request_.points.empty() || !request_.has_clouds()) continue;
      Progress unwatched;  // The caller counts frames.
      const fs::path file = request_.frame_name(request_.points, index);
      write_points(frame, *points_to_write(frame, own, file, unwatched), file, unwatched);
      if (!request_.draws()) progress_.advance(2);
    }
  }

  /// The frame has a size.
  void write_frame(Scene frame, const ModelPtr& model, int index) {
    const Scene map = as_a_map(frame);
    if (request_.picture.empty() && request_.has_maps()) {
      frame = map;
      frame.look.shading = Shading::kNone;
    }
    const Size size = frame.size_or({});
    CameraView camera_view;
    const DepthImage depth = engine_.run(progress_, [&](Renderer& renderer) {
      result_.drawn_on = renderer.backend().abilities();
      // The first frame on a GPU also loads the kernels, which is not what a report's time is about.
      if (request_.check && index == 0 && result_.drawn_on.frames_are_cheap)
        renderer.draw(frame, model, size);
      result_.shot = shoot(renderer, frame, model, size,
                           request_.check || (request_.slide && !frame.blends(frame.depth_test)));
      if (!request_.has_maps()) return DepthImage();
      // Depths can be neither averaged nor enlarged, so such a picture's maps get a frame of their own.
      const Frame& drawn = renderer.frame();
      if (drawn.size != size ||
          (as_a_map(frame).look != frame.look && drawn.request.camera_view.splat.pixels > 1))
        renderer.draw(map, model, size, {.run = drawn.run});
      camera_view = renderer.frame().request.camera_view;
      return request_.depth.empty() ? DepthImage() : renderer.depth();
    });
    progress_.advance(1);
    const auto numbered = [&](const fs::path& file) { return to(request_.frame_name(file, index)); };
    if (frame.is_cloud() && result_.shot.frame.tally.covered == 0)
      empty_frames_by_reason_[why_empty(*model, result_.shot.frame.camera)].push_back(
          request_.number_of(index));
    if (!request_.picture.empty()) {
      const SavedFile saved =
          save_shot(result_.shot, request_, numbered(request_.picture), on_ui_thread_, progress_);
      if (index == 0) {
        result_.file = saved.file;
        result_.carries_scene = saved.carries_scene;
        warn(saved.warnings);
      }
    }
    if (!request_.depth.empty())
      overflowed_ += write_depth_file(numbered(request_.depth), depth, depth_scale_of(frame, *model));
    if (!request_.index.empty()) {
      Progress unwatched;  // The caller counts frames.
      if (request_.has_clouds()) numbers_.emplace(load_request_for(frame), *model->cloud, unwatched);
      write_index_file(numbered(request_.index), index_of(*model, camera_view, *numbers_, progress_));
    }
    if (index + 1 < request_.frames) progress_.advance(1);
  }

  void write_points(const Scene& scene, const Model& points, const fs::path& file, Progress& progress) {
    const WrittenPoints written = write_shown_points(load_request_for(scene), points, to(file), progress);
    if (!request_.draws() && result_.file.empty()) result_.file = file;
    result_.points = result_.points.value_or(0) + written.points;
    warn(written.warnings);
    if (written.points == 0)
      warn({fmt::format("{} holds no point: {}", file.string(), why_empty(points, {}))});
  }

  void add_warnings(const Scene& scene, const ModelPtr& model) {
    warn(engine_.take_warnings());
    for (const auto& [reason, frames] : empty_frames_by_reason_)
      warn({request_.frames > 0 ? empty_frames_warning(frames, reason) : "the picture is empty: " + reason});
    const CameraSettings& camera = scene.camera;
    if (request_.draws() && scene.is_cloud() && camera.plan.is_on && !camera.target.given &&
        crops(result_.shot.frame.camera, *model))
      warn({"at this scale the plan does not fit the sheet, and shows its middle"});
    if (overflowed_ == 0) return;
    warn(
        {fmt::format("{}: {} pixels are deeper than {:g}, which overflows 16 bits, and are left empty; lower "
                     "--depth-scale, or write .pfm or .npy",
                     request_.depth.string(), overflowed_, 65535 / depth_scale_of(scene, *model))});
  }

  Engine& engine_;
  const ExportRequest& request_;
  const OnUiThread& on_ui_thread_;
  Progress& progress_;
  Exported result_;
  std::set<std::string> warned_;
  std::optional<RecordNumbers> numbers_;
  size_t overflowed_ = 0;
  std::map<std::string, std::vector<uint64_t>> empty_frames_by_reason_;
};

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
  return Exporter(engine, request, on_ui_thread, progress).run(scene, model, size);
}

}  // namespace pixelrace
