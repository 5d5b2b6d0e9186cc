#include "app/io/sensor/intrinsics.hpp"

#include <yaml-cpp/yaml.h>

#include "app/io/files/files.hpp"
#include "app/io/files/input_file.hpp"
#include "app/io/files/json.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/text/cells.hpp"
#include "cuda/base/error.hpp"
#include "render/core/image.hpp"

namespace pixelrace {
namespace {

bool is_usable(const Intrinsics& camera) {
  return camera.fx > 0 && camera.fy > 0 && std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy);
}

Intrinsics from_numbers(const std::string& text) {
  const auto cells = split_cells(trimmed(text, " \t[]()"), text.find(',') != std::string::npos ? ',' : ' ');
  std::vector<double> numbers;
  numbers.reserve(cells.size());
  for (const std::string_view cell : cells) numbers.push_back(parse_number(cell, '.').value_or(NAN));
  if (numbers.size() == 4) {
    const Intrinsics camera{numbers[0], numbers[1], numbers[2], numbers[3]};
    if (is_usable(camera)) return camera;
  }
  throw UsageError(fmt::format(
      "--intrinsics: expected FX,FY,CX,CY with positive focal lengths, or a calibration file; found {}",
      excerpt(text)));
}

/// Open3D lists the matrix by columns and ROS by rows. The zeros show which it is.
Intrinsics from_matrix(const InputFile& file, const std::vector<double>& k, double width, double height) {
  if (k.size() != 9) file.fail("expected 9 numbers in the camera matrix, found {}", k.size());
  const bool by_rows = k[6] == 0 && k[7] == 0;
  const bool by_columns = k[2] == 0 && k[5] == 0;
  if (!(by_rows || by_columns) || k[1] != 0 || k[3] != 0 || k[8] != 1) {
    file.fail("expected a pinhole camera matrix, with no skew and 1 as its last number");
  }
  for (const double side : {width, height}) {
    if (!(side >= 0 && side <= kMaxImageSide) || side != std::floor(side)) {
      file.fail("expected an image size of up to {} pixels a side, found {}x{}", kMaxImageSide, width,
                height);
    }
  }
  const Intrinsics camera{k[0], k[4], k[by_rows ? 2 : 6], k[by_rows ? 5 : 7], int(width), int(height)};
  if (!is_usable(camera)) {
    file.fail("expected positive focal lengths and a finite centre, found fx {}, fy {}, cx {}, cy {}",
              camera.fx, camera.fy, camera.cx, camera.cy);
  }
  return camera;
}

Intrinsics from_open3d(const InputFile& file, const std::string& text) {
  const Json root = parse_json(text, file.path().string());
  // PinholeCameraParameters wraps the intrinsics, beside an extrinsic matrix.
  const Json& camera = root.contains("intrinsic") ? root["intrinsic"] : root;
  if (!camera.contains("intrinsic_matrix")) file.fail("expected the key \"intrinsic_matrix\", found none");
  try {
    return from_matrix(file, camera["intrinsic_matrix"].get<std::vector<double>>(),
                       camera.value("width", 0.0), camera.value("height", 0.0));
  } catch (const Json::exception&) {
    file.fail("expected numbers in \"width\", \"height\" and the list \"intrinsic_matrix\", found {}",
              excerpt(camera.dump()));
  }
}

/// Both a calibration file and a CameraInfo message as `ros2 topic echo` or `rostopic echo` prints it.
Intrinsics from_ros(const InputFile& file, const std::string& text) {
  try {
    const YAML::Node root = YAML::Load(text);
    const auto side = [&](const char* in_file, const char* in_message) {
      const YAML::Node node = root[in_file] ? root[in_file] : root[in_message];
      return node ? node.as<double>() : 0.0;
    };
    for (const char* key : {"camera_matrix", "K", "k"}) {
      if (!root.IsMap() || !root[key]) continue;
      const YAML::Node matrix = root[key].IsMap() ? root[key]["data"] : root[key];
      if (!matrix) file.fail("expected the key \"data\" in \"{}\", found none", key);
      return from_matrix(file, matrix.as<std::vector<double>>(), side("image_width", "width"),
                         side("image_height", "height"));
    }
  } catch (const YAML::Exception& error) {
    file.fail("line {}, column {}: expected ROS camera_info YAML, found: {}", error.mark.line + 1,
              error.mark.column + 1, valid_utf8(error.msg));
  }
  file.fail("expected Open3D JSON with \"intrinsic_matrix\" or ROS YAML with \"camera_matrix\", found {}",
            excerpt(text));
}

}  // namespace

Intrinsics read_intrinsics(const std::string& source) {
  std::error_code ignored;
  const bool names_a_file = std::filesystem::exists(source, ignored) ||
                            (source.find(',') == std::string::npos &&
                             source.find_first_not_of("0123456789.+-eE \t[]();") != std::string::npos);
  if (!names_a_file) return from_numbers(source);
  const InputFile file(source);
  const std::string text = read_small_file(source);
  return trimmed(text, " \t\r\n").starts_with('{') ? from_open3d(file, text) : from_ros(file, text);
}

}  // namespace pixelrace
