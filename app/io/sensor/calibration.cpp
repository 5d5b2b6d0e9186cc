#include "app/io/sensor/calibration.hpp"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"
#include "render/core/image.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {
namespace {

bool is_usable(const Intrinsics& camera) {
  return camera.fx != 0 && camera.fy != 0 &&
         std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy + camera.skew);
}

Intrinsics from_numbers(const std::string& text) {
  const std::vector<double> numbers = parse_numbers(text).value_or(std::vector<double>());
  if (numbers.size() == 4) {
    const Intrinsics camera{numbers[0], numbers[1], numbers[2], numbers[3]};
    if (is_usable(camera)) return camera;
  }
  throw UsageError(fmt::format(
      "--intrinsics: expected FX,FY,CX,CY with focal lengths other than 0, or a calibration file; found {}",
      excerpt(text)));
}

/// Returns false unless they are the coefficients of one of OpenCV's lenses.
bool set_distortion(const std::vector<double>& coefficients, Intrinsics& lens) {
  const size_t count = coefficients.size();
  const bool fits = count == kFisheyeCoefficients ||
                    (!lens.is_fisheye && std::ranges::count(kCoefficientCounts, count) > 0);
  if (fits) std::ranges::copy(coefficients, lens.distortion.begin());
  return fits;
}

Calibration calibration_of(const Intrinsics& lens) {
  Calibration calibration{.lens = lens.pinhole(), .whole_lens = lens};
  if (lens.distorts()) calibration.beyond_a_pinhole.emplace_back("lens distortion");
  if (lens.skew != 0) calibration.beyond_a_pinhole.emplace_back("skew");
  return calibration;
}

/// The numbers of a matrix as NumPy, MATLAB, JSON or a spreadsheet writes it. Empty if there is anything
/// else.
std::vector<double> bare_numbers(std::string_view written) {
  std::string text = with_plain_line_ends(written);
  for (size_t at = 0; (at = text.find_first_of("#%", at)) != std::string::npos;)
    text.erase(at, text.find('\n', at) - at);
  if (const size_t call = text.find("array("); call != std::string::npos) text.erase(0, call + 5);
  const auto numbers_with_comma_as = [&](char comma) {
    std::string plain = text;
    std::ranges::replace(plain, ',', comma);
    std::ranges::replace_if(
        plain, [](char letter) { return std::string_view("[]();\"").find(letter) != std::string_view::npos; },
        ' ');
    return parse_numbers(plain).value_or(std::vector<double>());
  };
  const bool may_have_decimal_commas = text.find('.') == std::string::npos;
  const std::vector<double> numbers = numbers_with_comma_as(may_have_decimal_commas ? '.' : ' ');
  return numbers.size() >= 9 ? numbers : numbers_with_comma_as(' ');
}

/// FX FY CX CY, or a matrix of 3x3, 3x4 or 4x4.
Calibration from_bare_numbers(const InputFile& file, const std::vector<double>& n) {
  if (n.size() == 4) return {lens_of_matrix(file, {n[0], 0, n[2], 0, n[1], n[3], 0, 0, 1}, 0, 0)};
  if (n.size() == 9) return calibration_of(lens_of_matrix(file, n, 0, 0));
  if (n.size() != 12 && n.size() != 16)
    file.fail("expected a camera matrix of 3x3, 3x4 or 4x4, or FX FY CX CY; found {} numbers", n.size());
  Calibration calibration = calibration_of(lens_of_matrix(file, camera_matrix_in(n), 0, 0));
  if (n[3] != 0 || n[7] != 0 || n[11] != 0) {
    calibration.beyond_a_pinhole.emplace_back("a stereo baseline in its fourth column");
    calibration.whole_lens.reset();
  }
  return calibration;
}

Calibration from_open3d(const InputFile& file, const std::string& text) {
  const Json root = parse_json(text, file.path().string());
  // PinholeCameraParameters wraps the intrinsics, beside an extrinsic matrix.
  Calibration calibration =
      calibration_of(open3d_lens(file, root.contains("intrinsic") ? root["intrinsic"] : root));
  calibration.has_pose = root.contains("extrinsic");
  return calibration;
}

/// A calibration file's keys differ from those of a CameraInfo message as ROS 1 and ROS 2 print it. Empty if
/// it has none of them.
std::vector<double> ros_matrix(const InputFile& file, const YAML::Node& root,
                               std::array<const char*, 3> keys) {
  for (const char* key : keys) {
    if (!root.IsMap() || !root[key]) continue;
    const YAML::Node matrix = root[key].IsMap() ? root[key]["data"] : root[key];
    if (!matrix) file.fail("expected the key \"data\" in \"{}\", found none", key);
    return matrix.as<std::vector<double>>();
  }
  return {};
}

bool is_zero(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return number == 0; });
}

bool is_cropped(const YAML::Node& root) {
  const auto above = [](const YAML::Node& node, double least) { return node && node.as<double>() > least; };
  return above(root["binning_x"], 1) || above(root["binning_y"], 1) ||
         (root["roi"] && (above(root["roi"]["x_offset"], 0) || above(root["roi"]["y_offset"], 0)));
}

/// The lens of the raw image, if it distorts in a way that can be drawn. Rectification and baseline are no
/// part of that image.
std::optional<Intrinsics> raw_lens(const InputFile& file, const YAML::Node& root,
                                   const Intrinsics& rectified) {
  const std::vector<double> k = ros_matrix(file, root, {"camera_matrix", "K", "k"}),
                            d = ros_matrix(file, root, {"distortion_coefficients", "D", "d"});
  const auto model = root["distortion_model"].as<std::string>("plumb_bob");
  const bool is_fisheye = model == "equidistant" || model == "fisheye";
  const bool is_known = is_fisheye || model == "plumb_bob" || model == "rational_polynomial";
  if (!is_known || is_zero(k) || (is_zero(d) && !is_fisheye) || is_cropped(root)) return std::nullopt;
  Intrinsics lens = lens_of_matrix(file, k, rectified.width, rectified.height);
  lens.is_fisheye = is_fisheye;
  return set_distortion(d, lens) ? std::optional(lens) : std::nullopt;
}

std::vector<std::string> unused_by_a_pinhole(const InputFile& file, const YAML::Node& root,
                                             const std::vector<double>& projection) {
  std::vector<std::string> parts;
  if (!is_zero(ros_matrix(file, root, {"distortion_coefficients", "D", "d"})))
    parts.emplace_back("lens distortion");
  const std::vector<double> rotation = ros_matrix(file, root, {"rectification_matrix", "R", "r"});
  if (!is_zero(rotation) && rotation != std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1})
    parts.emplace_back("a rectifying rotation");
  if (!is_zero(projection) && (projection[3] != 0 || projection[7] != 0))
    parts.emplace_back("a stereo baseline");
  if (is_cropped(root)) parts.emplace_back("binning or a region of interest");
  return parts;
}

/// A pinhole draws what ROS calls a rectified image, whose lens is the projection matrix. The camera matrix
/// is the raw image's, and stands in only where the other is missing.
Calibration from_ros(const InputFile& file, const std::string& text) {
  try {
    const YAML::Node root = YAML::Load(text);
    const auto side = [&](const char* in_file, const char* in_message) {
      const YAML::Node node = root[in_file] ? root[in_file] : root[in_message];
      return node ? node.as<double>() : 0.0;
    };
    const std::vector<double> p = ros_matrix(file, root, {"projection_matrix", "P", "p"});
    if (!is_zero(p) && p.size() != 12)
      file.fail("expected 12 numbers in the projection matrix, found {}", p.size());
    const std::vector<double> k =
        is_zero(p) ? ros_matrix(file, root, {"camera_matrix", "K", "k"}) : camera_matrix_in(p);
    if (!k.empty()) {
      Calibration calibration = calibration_of(
          lens_of_matrix(file, k, side("image_width", "width"), side("image_height", "height")));
      for (const std::string& part : unused_by_a_pinhole(file, root, p)) {
        calibration.beyond_a_pinhole.push_back(part);
        calibration.whole_lens.reset();
      }
      if (const std::optional<Intrinsics> raw = raw_lens(file, root, calibration.lens))
        calibration.whole_lens = raw;
      return calibration;
    }
  } catch (const YAML::Exception& error) {
    file.fail("line {}, column {}: expected ROS camera_info YAML, found: {}", error.mark.line + 1,
              error.mark.column + 1, valid_utf8(error.msg));
  }
  file.fail(
      "expected a camera matrix, Open3D JSON with \"intrinsic_matrix\" or ROS YAML with \"camera_matrix\", "
      "found {}. KITTI's and COLMAP's files go with --calibration",
      excerpt(text));
}

}  // namespace

std::array<double, 16> extrinsic_of(const glm::dmat3& rotation, const glm::dvec3& shift) {
  std::array<double, 16> rows{};
  // Adding zero turns -0 into 0, which a picture's scene would spell differently.
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column)
      rows[4 * row + column] = (column < 3 ? rotation[column][row] : shift[row]) + 0.0;
  }
  rows.back() = 1;
  return rows;
}

std::string read_plain_text(const InputFile& file, size_t most_bytes) {
  const std::string text = file.read_text(most_bytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    file.fail("expected UTF-8 text, found UTF-16; save it again as UTF-8");
  return with_plain_line_ends(text);
}

std::vector<double> camera_matrix_in(const std::vector<double>& p) {
  return {p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]};
}

/// Open3D lists the matrix by columns and ROS by rows. The zeros show which it is.
Intrinsics lens_of_matrix(const InputFile& file, const std::vector<double>& k, double width, double height) {
  if (k.size() != 9) file.fail("expected 9 numbers in the camera matrix, found {}", k.size());
  const bool by_rows = k[6] == 0 && k[7] == 0;
  const bool by_columns = k[2] == 0 && k[5] == 0;
  if (!(by_rows || by_columns) || k[by_rows ? 3 : 1] != 0 || k[8] != 1) {
    file.fail("expected a camera matrix, with zeros on one side of its diagonal and 1 as its last number");
  }
  for (const double side : {width, height}) {
    if (!(side >= 0 && side <= kMaxImageSide) || side != std::floor(side)) {
      file.fail("expected an image size of up to {} pixels a side, found {}x{}", kMaxImageSide, width,
                height);
    }
  }
  const Intrinsics camera{k[0],       k[4],        k[by_rows ? 2 : 6], k[by_rows ? 5 : 7],
                          int(width), int(height), k[by_rows ? 1 : 3]};
  if (!is_usable(camera)) {
    file.fail("expected focal lengths other than 0 and a finite centre, found fx {}, fy {}, cx {}, cy {}",
              camera.fx, camera.fy, camera.cx, camera.cy);
  }
  return camera;
}

Calibration read_calibration(const std::string& source) {
  std::error_code ignored;
  const bool names_a_file = fs::exists(source, ignored) ||
                            (source.find(',') == std::string::npos &&
                             source.find_first_not_of("0123456789.+-eE \t[]();") != std::string::npos);
  if (!names_a_file) return {from_numbers(source)};
  const InputFile file(source);
  const std::string text = file.read_text();
  if (const std::vector<double> numbers = bare_numbers(text); !numbers.empty())
    return from_bare_numbers(file, numbers);
  return trimmed(text, " \t\r\n").starts_with('{') ? from_open3d(file, text) : from_ros(file, text);
}

void require_pinhole(const Calibration& calibration, const std::string& source, std::string_view cure) {
  if (calibration.beyond_a_pinhole.empty()) return;
  throw UsageError(fmt::format(
      "{}: it has {}, which a pinhole camera leaves out. If your images are rectified, and any baseline or "
      "rotation is part of the pose, {}",
      source, fmt::join(calibration.beyond_a_pinhole, " and "), cure));
}

Pose read_pose(const std::string& file) {
  const std::string text = InputFile(file).read_text();
  if (!trimmed(text, " \t\r\n").starts_with('{')) {
    std::vector<double> rows = bare_numbers(text);
    // KITTI puts a label first, as in "Tr: ".
    if (rows.empty()) rows = bare_numbers(text.substr(text.find_first_of(":=") + 1));
    if (rows.size() == 12) rows.insert(rows.end(), {0, 0, 0, 1});
    if (rows.size() != 16) {
      throw Error(fmt::format(
          "{}: expected the 16 numbers of a 4x4 matrix or the 12 of a 3x4, and nothing else; found {}", file,
          rows.empty() ? excerpt(text) : fmt::format("{} numbers", rows.size())));
    }
    return {rows};
  }
  const Json json = parse_json(text, file);
  return {open3d_extrinsic(file, json), json.contains("intrinsic")};
}

Json open3d_parameters(const Intrinsics& lens, const std::array<double, 16>& extrinsic) {
  Json intrinsic{{"height", lens.height},
                 {"intrinsic_matrix", {lens.fx, 0.0, 0.0, lens.skew, lens.fy, 0.0, lens.cx, lens.cy, 1.0}},
                 {"width", lens.width}};
  if (lens.distorts()) {
    intrinsic["distortion"] =
        std::vector(lens.distortion.begin(),
                    lens.distortion.begin() + (lens.is_fisheye ? kFisheyeCoefficients : kMostCoefficients));
    intrinsic["fisheye"] = lens.is_fisheye;
  }
  std::array<double, 16> columns{};
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = extrinsic[i % 4 * 4 + i / 4];
  return {{"class_name", "PinholeCameraParameters"},
          {"extrinsic", columns},
          {"intrinsic", intrinsic},
          {"version_major", 1},
          {"version_minor", 0}};
}

Intrinsics open3d_lens(const InputFile& file, const Json& camera) {
  if (!camera.contains("intrinsic_matrix")) file.fail("expected the key \"intrinsic_matrix\", found none");
  try {
    Intrinsics lens = lens_of_matrix(file, camera["intrinsic_matrix"].get<std::vector<double>>(),
                                     camera.value("width", 0.0), camera.value("height", 0.0));
    lens.is_fisheye = camera.value("fisheye", false);
    if (camera.contains("distortion") &&
        !set_distortion(camera["distortion"].get<std::vector<double>>(), lens))
      file.fail("expected OpenCV's 4, 5, 8, 12 or 14 coefficients in \"distortion\", or 4 for a fisheye");
    return lens;
  } catch (const Json::exception&) {
    file.fail("expected numbers in \"width\", \"height\" and the list \"intrinsic_matrix\", found {}",
              excerpt(camera.dump()));
  }
}

std::vector<double> open3d_extrinsic(const InputFile& file, const Json& parameters) {
  const Json columns = parameters.is_object() ? parameters.value("extrinsic", Json()) : Json();
  if (!columns.is_array() || columns.size() != 16 ||
      !std::all_of(columns.begin(), columns.end(), [](const Json& item) { return item.is_number(); })) {
    file.fail("expected \"extrinsic\", a list of 16 numbers column by column");
  }
  std::vector<double> rows(16);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = columns[i % 4 * 4 + i / 4].get<double>();
  return rows;
}

}  // namespace pixelrace
