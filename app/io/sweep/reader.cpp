// KITTI and nuScenes sweeps: floats side by side, with no header.
#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/format.hpp"

namespace pixelrace {
namespace {

/// Whether every fifth float is a laser's number while the coordinates are not whole.
bool looks_like_five_floats(const InputFile& file) {
  constexpr size_t kStride = 5 * sizeof(float);
  const std::string start = file.read_up_to(0, 100 * kStride);
  bool has_fractions = false;
  for (size_t at = 0; at + kStride <= start.size(); at += kStride) {
    const auto x = load<float>(&start[at]);
    const auto ring = load<float>(&start[at + 4 * sizeof(float)]);
    if (!(ring >= 0 && ring < 256 && ring == std::floor(ring))) return false;
    has_fractions |= x != std::floor(x);
  }
  return has_fractions && file.size() % kStride == 0;
}

Reading read_lidar_sweep(const InputFile& file, const ReadOptions& options, Progress& /*progress*/) {
  const bool nuscenes = lower_extension(file.path().stem()) == ".pcd";
  std::vector<std::string> names = {"x", "y", "z", "intensity"};
  if (nuscenes) names.emplace_back("ring");
  if (!options.columns.empty()) names = options.columns;
  std::vector<Field> fields;
  fields.reserve(names.size());
  for (const std::string& name : names) fields.push_back({name, Scalar::kF32, fields.size() * sizeof(float)});
  const size_t stride = fields.size() * sizeof(float);

  if (file.read_up_to(0, 3) == "CCB") {
    file.fail("expected a KITTI sweep, found a CloudCompare project; export it as PLY or LAS");
  }
  Reading reading =
      read_binary_records(file, layout_by_names(fields, stride), 0, blocks_for(file.size(), stride));
  const char* format = !options.columns.empty() ? "Raw floats" : nuscenes ? "nuScenes sweep" : "KITTI sweep";
  reading.describe_with([format](Summary& cloud) { cloud.format = format, cloud.up = kZUp; });
  if (options.columns.empty() && !nuscenes && looks_like_five_floats(file)) {
    reading.warn(file.message(
        "read as four floats a point, but it looks like five; if so, give --columns x,y,z,intensity,ring."));
  }
  return reading;
}

}  // namespace

extern const Format kSweepFormat{.name = "a KITTI or nuScenes .bin",
                                 .endings = {".bin"},
                                 .read = read_lidar_sweep,
                                 .begins_with_anything = true};

}  // namespace pixelrace
