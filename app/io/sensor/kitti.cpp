#include "app/io/sensor/kitti.hpp"

#include <fmt/ranges.h>

#include <glm/gtc/type_ptr.hpp>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

/// A name, and the numbers that follow it on any number of lines.
struct KittiEntry {
  std::string name;
  std::vector<double> numbers;
  /// The numbers lie between these places in the text.
  size_t start = 0, end = 0;
};

std::vector<KittiEntry> entries_in(std::string_view text) {
  constexpr std::string_view kBetween = " \t\n,;:=[]\"'#";
  std::vector<KittiEntry> entries;
  for (size_t at = 0, end = 0; at < text.size(); at = std::max(end, at + 1)) {
    end = std::min(text[at] == '#' ? text.find('\n', at) : text.find_first_of(kBetween, at), text.size());
    if (end == at || text[at] == '#') continue;
    const std::string_view word = text.substr(at, end - at);
    const std::optional<double> number = finite_number(word);
    if (!number || entries.empty()) {
      entries.push_back({std::string(word)});
      continue;
    }
    KittiEntry& entry = entries.back();
    if (entry.numbers.empty()) entry.start = at;
    entry.numbers.push_back(*number);
    entry.end = end;
  }
  return entries;
}

/// `rows` holds a 3x3 or a 3x4 matrix.
glm::dmat4 affine_of(const std::vector<double>& rows) {
  glm::dmat4 matrix(1);
  const int columns = static_cast<int>(rows.size() / 3);
  for (int i = 0; i < 3 * columns; ++i) matrix[i % columns][i / columns] = rows[i];
  return matrix;
}

class KittiCalibration {
 public:
  KittiCalibration(const fs::path& path, int camera)
      : file_(path), camera_(camera), text_(read_plain_text(file_)), entries_(entries_in(text_)) {
    if (lower_case(path.filename().string()).find("imu") != std::string::npos && find({"R"}) != nullptr)
      file_.fail("expected a camera's calibration, found the IMU's; give {}", kKittiRawCameras);
    const bool has_cameras = find({"R_rect_00"}) != nullptr, has_lidar = find({"R"}) != nullptr;
    if (has_cameras == has_lidar || lidar_matrix() != nullptr) return;
    const fs::path other = path.parent_path() / (has_cameras ? kKittiRawLidar : kKittiRawCameras);
    if (!fs::exists(other))
      file_.fail("a raw recording's calibration is in two files, and {} is missing", other.string());
    text_ += "\n" + read_plain_text(InputFile(other));
    entries_ = entries_in(text_);
  }

  CameraPose pose() const {
    const glm::dmat4 whole = lidar_frame_to_camera() * lidar_pose();
    return {extrinsic_of(glm::dmat3(whole), glm::dvec3(whole[3])), lens(), fmt::format("camera {}", camera_)};
  }

  std::string text_with(const std::array<double, 16>& extrinsic) const {
    const glm::dmat4 pose =
        glm::inverse(lidar_frame_to_camera()) * glm::transpose(glm::make_mat4(extrinsic.data()));
    struct Change {
      const KittiEntry* entry;
      int first_column, end_column;
    };
    std::vector<Change> changes{{lidar_matrix(), 0, 4}};
    if (lidar_matrix() == nullptr) changes = {{&require({"R"}, 9), 0, 3}, {&require({"T"}, 3), 3, 4}};
    // The last comes first, so that the other's place stays true.
    std::ranges::sort(changes, std::greater(), [](const Change& change) { return change.entry->start; });
    std::string text = text_;
    for (const auto& [entry, first_column, end_column] : changes) {
      std::vector<double> numbers;
      for (int row = 0; row < 3; ++row) {
        for (int column = first_column; column < end_column; ++column) numbers.push_back(pose[column][row]);
      }
      text.replace(entry->start, entry->end - entry->start, fmt::format("{:.12e}", fmt::join(numbers, " ")));
    }
    return text;
  }

 private:
  const KittiEntry* find(const std::vector<std::string>& names) const {
    const KittiEntry* found = nullptr;
    for (const KittiEntry& entry : entries_) {
      if (std::ranges::count(names, entry.name) == 0 || entry.numbers.empty()) continue;
      if (found != nullptr && found->numbers != entry.numbers)
        file_.fail("expected one {}, found two that differ", entry.name);
      found = &entry;
    }
    return found;
  }

  const KittiEntry& require(const std::vector<std::string>& names, size_t count,
                            const char* meaning = "") const {
    const KittiEntry* entry = find(names);
    if (entry == nullptr) file_.fail("expected KITTI's {}{}, found none", fmt::join(names, " or "), meaning);
    if (entry->numbers.size() != count)
      file_.fail("expected {} numbers after {}, found {}", count, entry->name, entry->numbers.size());
    return *entry;
  }

  const std::vector<double>& projection() const {
    return require({fmt::format("P{}", camera_), fmt::format("P_rect_{:02}", camera_)}, 12,
                   ", the camera's projection")
        .numbers;
  }

  Intrinsics lens() const {
    const std::vector<double>& p = projection();
    const std::string key = fmt::format("S_rect_{:02}", camera_);
    const std::vector<double> size =
        find({key}) != nullptr ? require({key}, 2).numbers : std::vector<double>(2);
    return lens_of_matrix(file_, camera_matrix_in(p), size[0], size[1]);
  }

  const KittiEntry* lidar_matrix() const { return find(kLidarNames); }

  glm::dmat4 lidar_pose() const {
    if (lidar_matrix() != nullptr || find({"R"}) == nullptr)
      return affine_of(require(kLidarNames, 12, ", the lidar's pose").numbers);
    glm::dmat4 pose = affine_of(require({"R"}, 9).numbers);
    pose[3] = {glm::make_vec3(require({"T"}, 3).numbers.data()), 1};
    return pose;
  }

  /// A projection is K [I | t], for points in the rectified frame of camera 0. Odometry's Tr leads there by
  /// itself.
  glm::dmat4 lidar_frame_to_camera() const {
    const glm::dmat4 p = affine_of(projection());
    const std::vector<std::string> names{"R0_rect", "R_rect_00", "R_rect"};
    const bool is_rectified =
        find(names) == nullptr && (lidar_matrix() == nullptr || lidar_matrix()->name == "Tr");
    glm::dmat4 matrix =
        is_rectified ? glm::dmat4(1) : affine_of(require(names, 9, ", the rectifying rotation").numbers);
    matrix[3] = {glm::inverse(glm::dmat3(p)) * glm::dvec3(p[3]), 1};
    return matrix;
  }

  static inline const std::vector<std::string> kLidarNames{"Tr_velo_to_cam", "Tr_velo_cam", "Tr"};

  InputFile file_;
  int camera_;
  std::string text_;
  std::vector<KittiEntry> entries_;
};

}  // namespace

fs::path kitti_data_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder / "data", ignored) ? folder / "data" : folder;
}

std::optional<int> kitti_camera_named(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const std::string_view prefix : {"", "p", "p_rect_", "cam", "image_"}) {
    if (!lower.starts_with(prefix)) continue;
    if (const auto number = number_in<uint8_t>(std::string_view(lower).substr(prefix.size()))) return *number;
  }
  return std::nullopt;
}

std::optional<fs::path> kitti_calibration_in(const fs::path& folder) {
  for (const char* name : {kKittiRawCameras, "calib.txt"}) {
    if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

bool is_kitti_calibration(const std::string& text) {
  return std::ranges::any_of(entries_in(text), [](const KittiEntry& entry) {
    const bool is_projection = entry.name.starts_with('P') && kitti_camera_named(entry.name);
    return entry.numbers.size() >= 3 &&
           (is_projection || entry.name == "R" || entry.name.starts_with("Tr_velo"));
  });
}

CameraPose read_kitti_camera(const fs::path& file, int camera) {
  return KittiCalibration(file, camera).pose();
}

std::string kitti_text_with(const fs::path& file, int camera, const std::array<double, 16>& extrinsic) {
  return KittiCalibration(file, camera).text_with(extrinsic);
}

}  // namespace pixelrace
