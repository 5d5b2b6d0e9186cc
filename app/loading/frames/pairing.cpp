// Pairs clouds with their calibrations and photographs by name.
#include <map>
#include <set>

#include "app/io/files/strings.hpp"
#include "app/io/images/raster_files.hpp"
#include "app/io/overlap.hpp"
#include "app/io/sensor/colmap.hpp"
#include "app/io/sensor/kitti.hpp"
#include "app/io/sensor/trajectory.hpp"
#include "app/loading/frames/sequence.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string frame_name_of(const fs::path& file) {
  const fs::path stem = file.stem();
  return lower_extension(stem) == ".pcd" ? stem.stem() : stem;
}

/// Frames are paired by this, so that 000007 finds 0000000007.
std::string pairing_key(const fs::path& file) {
  const std::string name = lower_case(frame_name_of(file));
  return name.substr(std::min(name.find_first_not_of('0'), name.size()));
}

/// A folder's files of one kind.
class FilesByName {
 public:
  FilesByName(const fs::path& folder, const char* kind, bool (*is_of_kind)(const fs::path&))
      : folder_(folder), kind_(kind) {
    std::error_code error;
    for (const fs::path& file : fs::directory_iterator(kitti_data_folder(folder), error)) {
      if (is_of_kind(file) && !file.filename().string().starts_with('.'))
        files_[pairing_key(file)].push_back(file);
    }
    if (error) throw Error(fmt::format("{}: {}", folder.string(), error.message()));
  }

  std::string partner_of(const fs::path& file) const {
    const auto found = files_.find(pairing_key(file));
    if (found == files_.end())
      throw Error(fmt::format("{} has no {} named {}, to go with {}", folder_.string(), kind_,
                              frame_name_of(file), file.string()));
    const std::vector<std::string>& partners = found->second;
    if (partners.size() > 1)
      throw Error(fmt::format("{} and {} could both go with {}; keep one of them there", partners[0],
                              partners[1], file.string()));
    return partners[0];
  }

 private:
  fs::path folder_;
  const char* kind_;
  std::map<std::string, std::vector<std::string>> files_;
};

bool is_calibration_name(const fs::path& file) {
  return lower_extension(file) == ".txt" || lower_extension(file) == ".json";
}

bool has_a_file_for_each_frame(const std::string& calibration) {
  return is_folder(calibration) && !kitti_calibration_in(calibration) && !colmap_model_of(calibration);
}

CameraPose read_camera(const std::string& path, const FrameSources& sources) {
  const InputFile file(path);
  const std::string text = read_plain_text(file);
  if (trimmed(text, " \t\n").starts_with('{')) {
    const std::vector<CameraPose> poses = read_trajectory(path);
    if (poses.size() > 1 || !poses[0].lens)
      file.fail("expected one camera with its lens and its pose. A trajectory goes with --poses");
    return poses[0];
  }
  if (is_kitti_calibration(text)) return read_kitti_camera(path, kitti_camera_of(sources));
  file.fail(
      "expected KITTI's calibration, a COLMAP model with its cameras and images, or Open3D's camera "
      "parameters; found {}. A lens alone goes with --intrinsics",
      excerpt(text));
}

void add_calibrations(const FrameSources& sources, std::vector<SequenceFrame>& frames, Progress& progress) {
  std::optional<FilesByName> files;
  if (has_a_file_for_each_frame(sources.calibration))
    files.emplace(sources.calibration, "calibration", is_calibration_name);
  const std::string shared = kitti_calibration_in(sources.calibration).value_or(sources.calibration);
  progress.begin("Reading calibrations", frames.size());
  for (SequenceFrame& frame : frames) {
    progress.advance(1);
    frame.calibration = files ? files->partner_of(frame.name) : shared;
    frame.camera =
        files || &frame == frames.data() ? read_camera(frame.calibration, sources) : frames[0].camera;
  }
}

/// A model's images, by their names without folders and ending.
class ImagesByName {
 public:
  ImagesByName(const ColmapModel& model, const std::vector<ColmapImage>& images)
      : file_(model.images), images_(images) {
    for (const ColmapImage& image : images) by_name_.emplace(frame_name_of(image.name), &image);
  }

  /// `name` is an image's, with or without its folders and its ending; a path that ends so; or an id.
  const ColmapImage& named(const fs::path& name) const {
    std::vector<const ColmapImage*> found;
    for (const std::string& key : std::set<std::string>{frame_name_of(name), name.filename()}) {
      for (auto [match, end] = by_name_.equal_range(key); match != end; ++match)
        found.push_back(match->second);
    }
    const std::string path = "/" + name.lexically_normal().string();
    const auto whole = std::ranges::find_if(
        found, [&](const ColmapImage* image) { return path.ends_with("/" + image->name); });
    if (whole != found.end()) return **whole;
    if (found.size() == 1) return *found[0];
    const auto numbered = std::ranges::find(images_, number_in<uint32_t>(name.string()),
                                            [](const ColmapImage& image) { return std::optional(image.id); });
    if (found.empty() && numbered != images_.end()) return *numbered;
    throw UsageError(fmt::format("{}: {} images go by the name {}; give --camera with one such as {}",
                                 file_.string(), found.empty() ? "no" : "several", name.string(),
                                 found.empty() ? images_[0].name : found[0]->name));
  }

 private:
  fs::path file_;
  const std::vector<ColmapImage>& images_;
  std::multimap<std::string, const ColmapImage*> by_name_;
};

/// One cloud gets a frame for each image, unless a name picks one. Several clouds are paired with the images.
void add_colmap_images(const ColmapModel& model, const FrameSources& sources,
                       std::vector<SequenceFrame>& frames, const Progress& progress) {
  const std::vector<ColmapImage> images = read_colmap_images(model, progress);
  const ImagesByName index(model, images);
  const std::string& chosen =
      sources.camera.empty() && !is_folder(sources.photos) ? sources.photos : sources.camera;
  const bool takes_all = chosen.empty() && frames[0].cloud.empty();
  if (takes_all) frames.resize(images.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    const ColmapImage& image = takes_all ? images[i] : index.named(chosen.empty() ? frames[i].name : chosen);
    frames[i].name = image.name;
    frames[i].calibration = model.images;
    frames[i].camera = image.camera;
  }
}

void add_photos(const std::string& photos, std::vector<SequenceFrame>& frames) {
  if (!is_folder(photos)) {
    if (frames.size() > 1)
      throw UsageError(fmt::format("{}: expected a folder with a photograph for each of the {} frames",
                                   photos, frames.size()));
    frames[0].photo = photos;
    return;
  }
  const FilesByName files(photos, "photograph", is_picture_name);
  for (SequenceFrame& frame : frames) {
    // COLMAP names an image by its path.
    const fs::path named = fs::path(photos) / frame.name;
    frame.photo = fs::path(frame.name).is_relative() && is_picture_name(named) && fs::exists(named)
                      ? named.string()
                      : files.partner_of(frame.name);
  }
}

void add_numbers(std::vector<SequenceFrame>& frames) {
  std::set<uint64_t> numbers;
  for (const SequenceFrame& frame : frames) {
    if (const auto number = number_in<uint64_t>(frame_name_of(frame.cloud))) numbers.insert(*number);
  }
  if (numbers.size() < frames.size()) return;
  for (SequenceFrame& frame : frames) frame.number = number_in<uint64_t>(frame_name_of(frame.cloud));
}

}  // namespace

Grouping settled_grouping(const FrameSources& sources, const Progress& progress) {
  if (sources.grouping != Grouping::kAuto) return sources.grouping;
  const bool pairs = !colmap_model_of(sources.calibration) &&
                     (is_folder(sources.photos) || has_a_file_for_each_frame(sources.calibration));
  return sources.clouds.size() > 1 &&
                 (pairs || are_overlapping_sweeps(sources.clouds, sources.columns, progress))
             ? Grouping::kSequence
             : Grouping::kMerged;
}

Sequence list_frames(FrameSources sources, Progress& progress) {
  if (!sources.camera.empty() && sources.calibration.empty())
    throw UsageError("--camera needs --calibration");
  sources.grouping = settled_grouping(sources, progress);
  // Until all are paired, a frame has the whole name of the file that it is paired by.
  std::vector<SequenceFrame> frames;
  if (sources.grouping == Grouping::kSequence) {
    for (const std::string& cloud : sources.clouds) frames.push_back({cloud, cloud});
  }
  if (frames.empty()) frames.push_back({sources.clouds.empty() ? sources.photos : sources.clouds[0]});
  if (const std::optional<ColmapModel> model = colmap_model_of(sources.calibration)) {
    add_colmap_images(*model, sources, frames, progress);
  } else if (!sources.calibration.empty()) {
    add_calibrations(sources, frames, progress);
  }
  if (!sources.photos.empty()) add_photos(sources.photos, frames);
  for (SequenceFrame& frame : frames) {
    if (frame.camera) check_pose(*frame.camera, frame.calibration);
    if (!sources.clouds.empty() && frame.name == (frame.cloud.empty() ? sources.clouds[0] : frame.cloud))
      frame.name = frame_name_of(frame.name);
  }
  add_numbers(frames);
  return {std::move(sources), std::move(frames)};
}

int kitti_camera_of(const FrameSources& sources) {
  if (!sources.camera.empty()) {
    if (const std::optional<int> camera = kitti_camera_named(sources.camera)) return *camera;
    throw UsageError(
        fmt::format("--camera: expected the number of one of KITTI's cameras, such as 3; found {}",
                    excerpt(sources.camera)));
  }
  if (sources.photos.empty()) return kKittiColourCamera;
  fs::path folder = fs::absolute(sources.photos).lexically_normal();
  for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
    const std::string name = folder.filename();
    const std::optional<int> camera = kitti_camera_named(name);
    if (camera && name.starts_with("image_")) return *camera;
  }
  return kKittiColourCamera;
}

}  // namespace pixelrace
