// Where KITTI and COLMAP keep the calibrations and the photographs of their clouds.
#include "app/io/files/strings.hpp"
#include "app/io/images/png.hpp"
#include "app/io/images/raster_files.hpp"
#include "app/io/sensor/colmap.hpp"
#include "app/io/sensor/kitti.hpp"
#include "app/loading/frames/sequence.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// Gives the first of the `names` that exists in the file's folder or in one of the `levels` above it.
std::string found_above(const fs::path& file, int levels, const std::vector<std::string>& names) {
  fs::path folder = fs::absolute(file).lexically_normal().parent_path();
  for (int level = 0; level <= levels; ++level, folder = folder.parent_path()) {
    for (const std::string& name : names) {
      if (std::error_code ignored; fs::exists(folder / name, ignored)) return folder / name;
    }
  }
  return {};
}

FrameSources with_usual_calibration(FrameSources sources) {
  if (!sources.calibration.empty() || sources.clouds.empty()) return sources;
  if (sources.clouds.size() == 1 && colmap_model_of(sources.clouds[0]))
    sources.calibration = sources.clouds[0];
  if (sources.grouping == Grouping::kSequence) {
    sources.calibration = found_above(sources.clouds[0], 1, {"calib", "calib.txt"});
    if (sources.calibration.empty())
      sources.calibration = found_above(sources.clouds[0], 3, {kKittiRawCameras});
  }
  return sources;
}

FrameSources with_usual_photos(FrameSources sources) {
  if (!sources.photos.empty() || sources.calibration.empty()) return sources;
  if (const std::optional<ColmapModel> model = colmap_model_of(sources.calibration)) {
    sources.photos = found_above(model->images, 2, {"images"});
  } else if (sources.grouping == Grouping::kSequence) {
    const int camera = kitti_camera_of(sources);
    sources.photos = found_above(sources.clouds[0], 2,
                                 {fmt::format("image_{}", camera), fmt::format("image_{:02}", camera)});
  }
  return sources;
}

/// A folder of frames holds one kind of file, so the first stands for all. Empty if it holds folders too.
fs::path sample_of(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  fs::path first;
  for (const fs::path& file : fs::directory_iterator(kitti_data_folder(path), ignored)) {
    if (file.filename().string().starts_with('.')) continue;
    if (first.empty()) first = file;
    if (file.extension() != first.extension()) return {};
  }
  return first;
}

bool is_a_photograph(const fs::path& file) {
  return is_picture_name(file) && (lower_extension(file) != ".png" || !read_png_scene(file));
}

bool is_a_calibration(const fs::path& file) {
  constexpr size_t kEnoughBytes = 4096;
  const std::string ending = lower_extension(file);
  if (ending != ".txt" && ending != ".json") return false;
  const std::string start = InputFile(file).read_up_to(0, kEnoughBytes);
  return ending == ".txt" ? is_kitti_calibration(with_plain_line_ends(start))
                          : start.find("\"PinholeCameraParameters\"") != std::string::npos;
}

}  // namespace

void take_camera_files(std::vector<std::string>& inputs, FrameSources& sources) {
  std::erase_if(inputs, [&](const std::string& input) {
    const fs::path file = sample_of(input);
    std::string* slot = is_a_photograph(file)    ? &sources.photos
                        : is_a_calibration(file) ? &sources.calibration
                                                 : nullptr;
    if (slot == nullptr) return false;
    // A raw recording's two files are one calibration.
    if (!slot->empty() && !(file.filename().string().starts_with("calib_") && slot == &sources.calibration))
      throw UsageError(input + ": expected one photograph and one calibration, or a folder of each");
    if (slot->empty() || file.filename() == kKittiRawCameras) *slot = input;
    return true;
  });
}

Sequence find_frames(const FrameSources& sources, Progress& progress, std::vector<std::string>& warnings) {
  FrameSources given = sources;
  given.grouping = settled_grouping(sources, progress);
  const FrameSources calibrated = with_usual_calibration(given);
  std::string problem;
  for (const FrameSources& tried : {with_usual_photos(calibrated), calibrated, given}) {
    try {
      Sequence sequence = list_frames(tried, progress);
      if (!problem.empty()) warnings.push_back(problem);
      return sequence;
    } catch (const Error& error) {
      if (tried.calibration == given.calibration && tried.photos == given.photos) throw;
      problem = error.what();
    }
  }
  return {};
}

}  // namespace pixelrace
