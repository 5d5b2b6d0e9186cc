#include "app/io/sensor/colmap.hpp"

#include <glm/gtc/quaternion.hpp>
#include <map>
#include <sstream>

#include "app/io/files/file_cursor.hpp"
#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

/// Its parameters are the focal lengths, the principal point, and the first of OpenCV's coefficients.
struct ColmapLens {
  int id;
  std::string_view name;
  size_t focal_lengths, coefficients;
  bool is_fisheye = false;

  size_t parameters() const { return focal_lengths + 2 + coefficients; }
};

constexpr auto kColmapLenses = std::to_array<ColmapLens>({{0, "SIMPLE_PINHOLE", 1, 0},
                                                          {1, "PINHOLE", 2, 0},
                                                          {2, "SIMPLE_RADIAL", 1, 1},
                                                          {3, "RADIAL", 1, 2},
                                                          {4, "OPENCV", 2, 4},
                                                          {5, "OPENCV_FISHEYE", 2, 4, true},
                                                          {6, "FULL_OPENCV", 2, 8},
                                                          {8, "SIMPLE_RADIAL_FISHEYE", 1, 1, true},
                                                          {9, "RADIAL_FISHEYE", 1, 2, true},
                                                          {14, "SIMPLE_FISHEYE", 1, 0, true},
                                                          {15, "FISHEYE", 2, 0, true}});

constexpr size_t kMostLineBytes = 8192;

using ColmapCameras = std::map<uint32_t, Intrinsics>;

template <class Key>
const ColmapLens& lens_model(const InputFile& file, Key ColmapLens::*key, Key wanted) {
  const auto* const found = std::ranges::find(kColmapLenses, wanted, key);
  if (found != kColmapLenses.end()) return *found;
  file.fail(
      "expected one of OpenCV's lenses, found the camera model {}. \"colmap image_undistorter\" turns it "
      "into a pinhole",
      excerpt(fmt::format("{}", wanted)));
}

/// COLMAP's first pixel has its centre at 0.5, and OpenCV's at 0.
Intrinsics colmap_lens(const InputFile& file, const ColmapLens& model, double width, double height,
                       const std::vector<double>& parameters) {
  const size_t centre = model.focal_lengths;
  Intrinsics lens = lens_of_matrix(file,
                                   {parameters[0], 0, parameters[centre] - 0.5, 0, parameters[centre - 1],
                                    parameters[centre + 1] - 0.5, 0, 0, 1},
                                   width, height);
  std::ranges::copy(std::span(parameters).last(model.coefficients), lens.distortion.begin());
  lens.is_fisheye = model.is_fisheye;
  return lens;
}

/// `pose` is qw qx qy qz tx ty tz, from the world to the camera.
ColmapImage colmap_image(const InputFile& file, const ColmapCameras& cameras, uint32_t id,
                         const std::array<double, 7>& pose, uint32_t camera, const std::string& name) {
  const glm::dquat turn(pose[0], pose[1], pose[2], pose[3]);
  if (!(std::abs(glm::length(turn) - 1) <= 0.01))
    file.fail("image {}: expected QW QX QY QZ to have length 1, found {:g}", id, glm::length(turn));
  if (!cameras.contains(camera)) file.fail("image {}: the model has no camera {}", id, camera);
  return {id,
          name,
          {extrinsic_of(glm::mat3_cast(glm::normalize(turn)), {pose[4], pose[5], pose[6]}),
           cameras.at(camera), fmt::format("image {}", id)}};
}

ColmapCameras binary_cameras(const InputFile& file, const Progress& progress) {
  FileCursor cursor(file, "a COLMAP model", progress);
  ColmapCameras cameras;
  for (uint64_t left = cursor.take_count(24); left > 0; --left) {
    const auto id = cursor.take<uint32_t>();
    const ColmapLens& model = lens_model(file, &ColmapLens::id, cursor.take<int32_t>());
    const auto [width, height] = cursor.take<std::array<uint64_t, 2>>();
    std::vector<double> parameters(model.parameters());
    for (double& parameter : parameters) parameter = cursor.take<double>();
    cameras[id] =
        colmap_lens(file, model, static_cast<double>(width), static_cast<double>(height), parameters);
  }
  return cameras;
}

std::vector<ColmapImage> binary_images(const InputFile& file, const ColmapCameras& cameras,
                                       const Progress& progress) {
  constexpr size_t kLeastBytes = 73, kBytesOfAKeypoint = 24;
  FileCursor cursor(file, "a COLMAP model", progress);
  std::vector<ColmapImage> images;
  for (uint64_t left = cursor.take_count(kLeastBytes); left > 0; --left) {
    const auto id = cursor.take<uint32_t>();
    const auto pose = cursor.take<std::array<double, 7>>();
    const auto camera = cursor.take<uint32_t>();
    images.push_back(
        colmap_image(file, cameras, id, pose, camera, cursor.take_until({"\0", 1}, kMostLineBytes)));
    cursor.skip_list(kBytesOfAKeypoint);
  }
  return images;
}

/// Calls `use` with each line that is neither blank nor a comment. Of a line of keypoints it gets the start.
template <class Use>
void for_each_row(const InputFile& file, const Progress& progress, Use use) {
  FileCursor cursor(file, "a COLMAP model", progress);
  while (cursor.bytes_left() > 0) {
    std::string line = cursor.take_until("\r\n", kMostLineBytes);
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    if (const std::string_view row = trimmed(line); !row.empty() && row[0] != '#') use(std::string(row));
  }
}

ColmapCameras text_cameras(const InputFile& file, const Progress& progress) {
  ColmapCameras cameras;
  for_each_row(file, progress, [&](const std::string& row) {
    std::istringstream words(row);
    uint32_t id = 0;
    std::string name, rest;
    if (!(words >> id >> name))
      file.fail("expected CAMERA_ID MODEL WIDTH HEIGHT PARAMS, found {}", excerpt(row));
    const ColmapLens& model = lens_model(file, &ColmapLens::name, std::string_view(name));
    std::getline(words, rest);
    const std::vector<double> numbers = parse_numbers(rest).value_or(std::vector<double>());
    if (numbers.size() != 2 + model.parameters())
      file.fail("camera {}: expected a size and the {} parameters of {}, found {}", id, model.parameters(),
                name, excerpt(rest));
    cameras[id] = colmap_lens(file, model, numbers[0], numbers[1], {numbers.begin() + 2, numbers.end()});
  });
  return cameras;
}

/// The line of keypoints after each image is often blank or left out, so it is known by holding only numbers.
std::vector<ColmapImage> text_images(const InputFile& file, const ColmapCameras& cameras,
                                     const Progress& progress) {
  std::vector<ColmapImage> images;
  bool may_be_keypoints = false;
  for_each_row(file, progress, [&](const std::string& row) {
    const bool is_numbers = row.find_first_not_of("0123456789+-.eE \t") == std::string::npos;
    if (std::exchange(may_be_keypoints, false) && is_numbers) return;
    std::istringstream words(row);
    uint32_t id = 0, camera = 0;
    std::array<double, 7> pose{};
    std::string name;
    words >> id;
    for (double& number : pose) words >> number;
    if (!std::getline(words >> camera >> std::ws, name))
      file.fail("expected IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, found {}", excerpt(row));
    images.push_back(colmap_image(file, cameras, id, pose, camera, name));
    may_be_keypoints = true;
  });
  return images;
}

std::optional<ColmapModel> model_ending_in(const fs::path& folder, const std::string& ending) {
  const ColmapModel model{folder / ("cameras" + ending), folder / ("images" + ending),
                          folder / ("points3D" + ending)};
  std::error_code ignored;
  return fs::exists(model.cameras, ignored) && fs::exists(model.images, ignored) ? std::optional(model)
                                                                                 : std::nullopt;
}

}  // namespace

std::optional<ColmapModel> colmap_model_in(const fs::path& folder) {
  const std::optional<ColmapModel> binary = model_ending_in(folder, ".bin");
  return binary ? binary : model_ending_in(folder, ".txt");
}

std::optional<ColmapModel> colmap_model_of(const fs::path& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) {
    const bool is_a_part = path.stem() == "cameras" || path.stem() == "images" || path.stem() == "points3D";
    return is_a_part ? model_ending_in(path.parent_path(), path.extension() == ".txt" ? ".txt" : ".bin")
                     : std::nullopt;
  }
  for (const fs::path& folder : {path, path / "0", path / "sparse", path / "sparse" / "0"}) {
    if (std::optional<ColmapModel> model = colmap_model_in(folder)) return model;
  }
  return std::nullopt;
}

std::vector<ColmapImage> read_colmap_images(const ColmapModel& model, const Progress& progress) {
  const InputFile cameras(model.cameras), file(model.images);
  std::vector<ColmapImage> images = model.images.extension() == ".bin"
                                        ? binary_images(file, binary_cameras(cameras, progress), progress)
                                        : text_images(file, text_cameras(cameras, progress), progress);
  if (images.empty()) file.fail("expected the images of a COLMAP model, found none");
  std::ranges::stable_sort(images, [](const ColmapImage& a, const ColmapImage& b) {
    return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  return images;
}

}  // namespace pixelrace
