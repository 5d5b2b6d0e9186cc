#include "app/io/load_cloud.hpp"

#include "app/io/formats.hpp"
#include "app/io/records/merge.hpp"
#include "app/io/sensor/rgbd.hpp"
#include "app/io/text/columns.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

PointCloud load_files(const LoadRequest& request, Progress& progress) {
  const ReadOptions options{parse_column_list(request.columns)};
  uint64_t bytes = 0;
  for (const std::filesystem::path& input : request.inputs) bytes += InputFile(input).size();
  progress.begin("Reading", bytes);
  std::vector<PointCloud> parts;
  std::vector<std::string> fingerprints;
  // One is open at a time, as there may be more than a program can have open.
  for (const std::filesystem::path& input : request.inputs) {
    const InputFile file(input);
    parts.push_back(format_of(file, options).read(file, options, progress));
    fingerprints.push_back(file.fingerprint());
    file.check_unchanged();
  }
  PointCloud cloud = merge_clouds(std::move(parts), progress);
  cloud.fingerprints = std::move(fingerprints);
  return cloud;
}

PointCloud load_rgbd(const LoadRequest& request, Progress& progress) {
  if (request.inputs.size() != 1) {
    throw UsageError(
        fmt::format("--depth: expected one colour image as INPUT, found {} inputs", request.inputs.size()));
  }
  if (!request.intrinsics)
    throw UsageError("--depth needs the camera: give --intrinsics FX,FY,CX,CY or a calibration file");
  const InputFile colour(request.inputs[0]), depth(request.depth);
  PointCloud cloud = read_rgbd(colour, depth, *request.intrinsics, request.depth_scale, progress);
  for (const InputFile* file : {&colour, &depth}) {
    cloud.fingerprints.push_back(file->fingerprint());
    file->check_unchanged();
  }
  return cloud;
}

}  // namespace

PointCloud load_cloud(const LoadRequest& request, Progress& progress) {
  if (request.inputs.empty()) throw UsageError("expected a file to open, found none");
  try {
    return request.depth.empty() ? load_files(request, progress) : load_rgbd(request, progress);
  } catch (const std::bad_alloc&) {
    throw Error(fmt::format("{}{}: not enough memory for the points", request.inputs[0].string(),
                            request.inputs.size() > 1 ? " and the other files" : ""));
  }
}

}  // namespace pixelrace
