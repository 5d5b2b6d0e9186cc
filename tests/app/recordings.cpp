#include "tests/app/recordings.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "app/io/files/strings.hpp"
#include "app/io/images/png.hpp"
#include "cuda/base/random.hpp"
#include "tests/app/pack.hpp"

namespace pixelrace {
namespace {

/// `rows` is the text of a 3x3 or a 3x4 matrix.
glm::dvec3 times(const char* rows, const glm::dvec3& p) {
  const std::vector<double> m = parse_numbers(rows).value_or(std::vector<double>());
  const size_t n = m.size() / 3;
  const auto row = [&](size_t i) {
    return m[i * n] * p.x + m[i * n + 1] * p.y + m[i * n + 2] * p.z + (n == 4 ? m[i * n + 3] : 0);
  };
  return {row(0), row(1), row(2)};
}

}  // namespace

std::string WithRecordings::object_calibration() {
  return fmt::format(
      "P0: 70 0 60.5 0 0 72 18.25 0 0 0 1 0\nP2: {}\nP3: {}\nR0_rect: {}\nTr_velo_to_cam: {}\n"
      "Tr_imu_to_velo: 1 0 0 -0.8 0 1 0 0.3 0 0 1 -0.8\n\n",
      kLeft, kRight, kRectification, kLidarPose);
}

std::vector<glm::dvec3> WithRecordings::sweep(int frame) {
  Random random(frame + 1);
  std::vector<glm::dvec3> points;
  for (int i = 0; i < 6000; ++i) {
    const double angle = i * 0.02, range = random.between(4, 30);
    points.emplace_back(
        glm::vec3(glm::dvec3(range * std::cos(angle), range * std::sin(angle), random.between(-1.7, 1))));
  }
  return points;
}

Image WithRecordings::photograph(int frame, Size size) {
  Image image(size.width, size.height);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x)
      image.at(x, y) = opaque(make_rgb(2 * x % 256, 4 * y % 256, 40 * frame + 1));
  }
  return image;
}

void WithRecordings::write_recording(int frames) {
  for (const char* folder : {"velodyne", "calib", "image_2"})
    fs::create_directories(fs::path("kitti") / folder);
  for (int frame = 0; frame < frames; ++frame) {
    std::string bytes;
    for (const glm::vec3 p : sweep(frame)) bytes += pack(p.x, p.y, p.z, std::fabs(p.z) / 2);
    write(fmt::format("kitti/velodyne/{:06}.bin", frame), bytes);
    write(fmt::format("kitti/calib/{:06}.txt", frame), object_calibration());
    write_png(fmt::format("kitti/image_2/{:06}.png", frame), photograph(frame));
  }
}

DepthImage WithRecordings::expected_depth(int frame, const char* projection) {
  DepthImage depths(kImage.width, kImage.height);
  for (const glm::dvec3& point : sweep(frame)) {
    const glm::dvec3 p = times(projection, times(kRectification, times(kLidarPose, point)));
    const double x = std::floor(p.x / p.z + 0.5), y = std::floor(p.y / p.z + 0.5);
    if (p.z <= 0 || x < 0 || y < 0 || x >= kImage.width || y >= kImage.height) continue;
    float& depth = depths.at(static_cast<int>(x), static_cast<int>(y));
    if (depth == 0 || p.z < depth) depth = static_cast<float>(p.z);
  }
  return depths;
}

void WithRecordings::write_colmap(const std::string& folder, bool is_binary, int lens,
                                  const std::vector<double>& parameters) {
  fs::create_directories(folder);
  if (!is_binary) {
    constexpr std::array kNames{"SIMPLE_PINHOLE", "PINHOLE",        "SIMPLE_RADIAL", "RADIAL",
                                "OPENCV",         "OPENCV_FISHEYE", "FULL_OPENCV",   "FOV"};
    write(folder + "/cameras.txt",
          fmt::format("# Cameras\n3 {} 32 24 {}\n", kNames.at(lens), fmt::join(parameters, " ")));
    write(folder + "/images.txt",
          "# Images\n7 1 0 0 0 0 0 0 3 b.png\n16.5 12.5 1 3 4 -1\n9 0 0 0 1 0 0 2 3 a.png\n\n");
    write(folder + "/points3D.txt",
          "#   POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)\n"
          "1 0 0 2 255 0 0 0.5 7 0\n4 1 0.5 4 0 255 0 0.25\n5 0 0 8 0 0 255 1 7 1 9 0\n");
    return;
  }
  std::string camera = pack(uint64_t{1}, 3, lens, uint64_t{32}, uint64_t{24});
  for (const double parameter : parameters) camera += pack(parameter);
  write(folder + "/cameras.bin", camera);
  write(folder + "/images.bin", pack(uint64_t{2}, 7, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3) + "b.png" +
                                    pack('\0', uint64_t{1}, 16.5, 12.5, int64_t{1}) +
                                    pack(9, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 3) + "a.png" +
                                    pack('\0', uint64_t{0}));
  constexpr uint8_t kOn = 255, kOff = 0;
  write(folder + "/points3D.bin",
        pack(uint64_t{3}, uint64_t{1}, 0.0, 0.0, 2.0, kOn, kOff, kOff, 0.5, uint64_t{1}, 7, 0) +
            pack(uint64_t{4}, 1.0, 0.5, 4.0, kOff, kOn, kOff, 0.25, uint64_t{0}) +
            pack(uint64_t{5}, 0.0, 0.0, 8.0, kOff, kOff, kOn, 1.0, uint64_t{2}, 7, 1, 9, 0));
}

DepthImage WithRecordings::read_depth(const std::string& npy, Size size) {
  DepthImage depths(size.width, size.height);
  const std::string bytes = read(npy);
  const size_t length = depths.pixels.size() * sizeof(float);
  EXPECT_NE(bytes.find(fmt::format("({}, {})", size.height, size.width)), std::string::npos) << npy;
  if (bytes.size() > length) std::memcpy(depths.pixels.data(), bytes.data() + bytes.size() - length, length);
  return depths;
}

testing::AssertionResult WithRecordings::agree(const DepthImage& found, const DepthImage& expected) {
  size_t covered = 0, differing = 0;
  for (size_t i = 0; i < expected.pixels.size(); ++i) {
    covered += expected.pixels[i] > 0 ? 1 : 0;
    differing += std::fabs(found.pixels.at(i) - expected.pixels[i]) > 1e-4 ? 1 : 0;
  }
  if (covered > 500 && differing <= 2) return testing::AssertionSuccess();
  return testing::AssertionFailure() << differing << " pixels differ, of " << covered << " that are covered";
}

}  // namespace pixelrace
