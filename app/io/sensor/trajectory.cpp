#include "app/io/sensor/trajectory.hpp"

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "app/io/files/strings.hpp"
#include "app/io/text/cells.hpp"
#include "app/io/text/lines.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

constexpr size_t kMaxTrajectoryBytes = size_t{256} << 20;
/// How many numbers the first line of each text format has.
constexpr size_t kTumCells = 8, kKittiCells = 12, kLogCells = 3;

struct PoseLine {
  size_t number;
  std::string_view text;
};

/// Says where the fault is; read_trajectory adds the file's name.
template <class... Args>
[[noreturn]] void fail_at(const PoseLine& line, fmt::format_string<Args...> text, Args&&... args) {
  throw Error(fmt::format("line {}: {}", line.number, fmt::format(text, std::forward<Args>(args)...)));
}

/// An inversion or a printer may leave a trace of rounding there.
bool is_last_row(const glm::dvec4& row) { return glm::length(row - glm::dvec4(0, 0, 0, 1)) < 1e-5; }

/// The delimiter that cuts a line into the most numbers.
char delimiter_of(std::string_view text) {
  const auto numbers_with = [text](char delimiter) {
    const auto is_number = [](std::string_view cell) { return parse_number(cell, 0).has_value(); };
    return std::ranges::count_if(split_cells(text, delimiter), is_number);
  };
  // In "0,5 1,5" the commas are decimal marks, and in "0, 5" they are not.
  return std::ranges::max({';', ',', ' '}, {}, numbers_with);
}

/// Whether the line names TUM's columns. Fails if it names them in another order, as EuRoC's quaternions are.
bool is_tum_header(const PoseLine& line) {
  constexpr std::string_view kOrder = "xyzxyzw";
  const std::string names = lower_case(trimmed(line.text, "#%/ \t"));
  for (const char delimiter : {';', ',', ' '}) {
    std::string order;
    const std::vector<std::string_view> cells = split_cells(names, delimiter);
    for (const std::string_view name : cells) {
      if (const size_t at = name.find_last_of(kOrder); at != std::string_view::npos) order += name[at];
    }
    const bool ends_in_time = cells.size() == kTumCells && cells.back().find('w') == std::string_view::npos;
    if (order == kOrder && !ends_in_time) return true;
    if (std::ranges::is_permutation(order, kOrder))
      fail_at(line, "expected TUM's order, timestamp tx ty tz qx qy qz qw, found {}", excerpt(line.text));
  }
  return false;
}

std::vector<PoseLine> lines_with_poses(std::string_view text) {
  std::vector<PoseLine> lines;
  for (size_t number = 1; !text.empty(); ++number) {
    const PoseLine line{number, trimmed(take_line(text, '\n'))};
    if ((lines.empty() && is_tum_header(line)) || !is_row(line.text)) continue;
    lines.push_back({number, line.text.substr(0, std::min(line.text.find(" #"), line.text.find("\t#")))});
  }
  return lines;
}

class PoseTable {
 public:
  explicit PoseTable(std::string_view text) : lines_(lines_with_poses(text)) {
    const auto has_a_point = [](const PoseLine& line) { return line.text.find('.') != std::string::npos; };
    decimal_mark_ = std::ranges::any_of(lines_, has_a_point) ? '.' : ',';
    if (!lines_.empty()) delimiter_ = delimiter_of(lines_[0].text);
  }

  std::vector<CameraPose> poses() const {
    if (lines_.empty()) return {};
    const size_t cells = numbers_of(lines_[0]).size();
    if (cells != kTumCells && cells != kKittiCells && cells != kLogCells) {
      fail_at(lines_[0],
              "expected the 8 numbers of a TUM pose, the 12 of a KITTI pose, or the 3 that begin an Open3D "
              ".log; found {}",
              cells);
    }
    std::vector<CameraPose> poses;
    for (size_t at = 0; at < lines_.size(); at += cells == kLogCells ? 5 : 1) {
      const PoseLine& line = lines_[at];
      poses.push_back({inverse_of(cells == kTumCells     ? tum_pose(line)
                                  : cells == kKittiCells ? kitti_pose(line)
                                                         : log_pose(at)),
                       std::nullopt, fmt::format("line {}", line.number)});
    }
    return poses;
  }

 private:
  /// The three text formats all go from the camera to the world.
  struct CameraInWorld {
    glm::dmat3 rotation;
    glm::dvec3 position;
  };

  /// The true inverse and not the transpose, so that a rounded rotation is undone exactly.
  static std::array<double, 16> inverse_of(const CameraInWorld& camera) {
    const glm::dmat3 turn = glm::inverse(camera.rotation);
    return extrinsic_of(turn, -(turn * camera.position));
  }

  static CameraInWorld from_rows(const std::vector<double>& n) {
    return {{n[0], n[4], n[8], n[1], n[5], n[9], n[2], n[6], n[10]}, {n[3], n[7], n[11]}};
  }

  std::vector<double> numbers_of(const PoseLine& line) const {
    std::vector<double> numbers;
    for (const std::string_view cell : split_cells(line.text, delimiter_)) {
      numbers.push_back(parse_number(cell, decimal_mark_).value_or(NAN));
      if (std::isfinite(numbers.back())) continue;
      const bool may_be_a_title = &line == lines_.data() && numbers.size() == 1;
      fail_at(line, "expected a finite number as value {}, found {}{}", numbers.size(), excerpt(cell),
              may_be_a_title ? "; put # before a title or a header" : "");
    }
    return numbers;
  }

  std::vector<double> numbers_of(const PoseLine& line, size_t count, const char* what) const {
    std::vector<double> numbers = numbers_of(line);
    if (numbers.size() != count)
      fail_at(line, "expected the {} numbers {}, found {}", count, what, numbers.size());
    return numbers;
  }

  CameraInWorld tum_pose(const PoseLine& line) const {
    const std::vector<double> n = numbers_of(line, kTumCells, "of a TUM pose");
    const glm::dquat turn(n[7], n[4], n[5], n[6]);
    // As far as two decimals can be off.
    if (!(std::abs(glm::length(turn) - 1) <= 0.01))
      fail_at(line, "expected qx qy qz qw to have length 1, found {:g}", glm::length(turn));
    return {glm::mat3_cast(glm::normalize(turn)), {n[1], n[2], n[3]}};
  }

  CameraInWorld kitti_pose(const PoseLine& line) const {
    return from_rows(numbers_of(line, kKittiCells, "of a KITTI pose"));
  }

  /// A line of three counters, and then the four rows of a matrix.
  CameraInWorld log_pose(size_t at) const {
    numbers_of(lines_[at], kLogCells, "that begin a pose of an Open3D .log");
    std::vector<double> rows;
    for (size_t row = 1; row <= 4; ++row) {
      if (at + row == lines_.size())
        fail_at(lines_[at], "expected the 4 rows of a matrix after it, found {}", row - 1);
      std::ranges::copy(numbers_of(lines_[at + row], 4, "of a matrix's row in an Open3D .log"),
                        std::back_inserter(rows));
    }
    if (!is_last_row(glm::make_vec4(&rows[12])))
      fail_at(lines_[at + 4], "expected a matrix's last row, 0 0 0 1, found {}",
              excerpt(lines_[at + 4].text));
    return from_rows(rows);
  }

  std::vector<PoseLine> lines_;
  char delimiter_ = ' ', decimal_mark_ = '.';
};

CameraPose open3d_pose(const InputFile& file, const Json& camera, size_t number) {
  CameraPose pose{.place = fmt::format("pose {}", number)};
  try {
    std::ranges::copy(open3d_extrinsic(file, camera), pose.extrinsic.begin());
    if (is_last_row(glm::make_vec4(&pose.extrinsic[12])))
      std::ranges::copy(std::array{0, 0, 0, 1}, &pose.extrinsic[12]);
    // Open3D saves a lens that was never set with a size of -1.
    const Json lens = camera.value("intrinsic", Json());
    if (!lens.is_null() && !(lens.is_object() && lens.value("width", Json()) == -1))
      pose.lens = open3d_lens(file, lens);
  } catch (const Error& error) {
    throw Error(fmt::format("{}, in {}", error.what(), pose.place));
  }
  return pose;
}

std::vector<CameraPose> open3d_poses(const InputFile& file, const std::string& text) {
  const Json root = parse_json(text, file.path().string());
  if (root.contains("extrinsic")) return {open3d_pose(file, root, 0)};
  if (!root.contains("parameters") || !root["parameters"].is_array())
    file.fail("expected Open3D's PinholeCameraTrajectory, with the list \"parameters\"; found no such list");
  std::vector<CameraPose> poses;
  for (const Json& camera : root["parameters"]) poses.push_back(open3d_pose(file, camera, poses.size()));
  return poses;
}

std::vector<CameraPose> table_poses(const InputFile& file, const std::string& text) try {
  return PoseTable(text).poses();
} catch (const Error& error) {
  file.fail("{}", error.what());
}

}  // namespace

std::vector<CameraPose> read_trajectory(const fs::path& path) {
  const InputFile file(path);
  const std::string text = read_plain_text(file, kMaxTrajectoryBytes);
  std::vector<CameraPose> poses =
      trimmed(text, " \t\r\n").starts_with('{') ? open3d_poses(file, text) : table_poses(file, text);
  if (poses.empty()) file.fail("expected a trajectory, found no pose");
  return poses;
}

}  // namespace pixelrace
