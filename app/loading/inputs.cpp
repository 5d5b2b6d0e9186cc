#include "app/loading/inputs.hpp"

#include <numeric>

#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/sensor/rgbd.hpp"
#include "app/io/text/columns.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/demos.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kBytesOfAUsualPoint = 32, kUsualLazRatio = 8;

}  // namespace

Inputs::Inputs(const LoadRequest& request, Progress& progress)
    : request_(request), progress_(progress), options_{parse_column_list(request.columns)} {
  if (request.inputs.empty()) {
    if (!request.depth.empty()) throw UsageError("--depth needs the colour image as INPUT");
    const uint64_t points = request.points.value_or(default_point_count(request.demo));
    weight_ = points * sizeof(Point) / 2;
    progress.begin("Generating", points);
  }
  if (!are_files()) return;
  uint64_t bytes = 0;
  for (const std::filesystem::path& input : request.inputs) {
    const InputFile file(input);
    fingerprints_.push_back(file.fingerprint()), identities_.push_back(file.identity());
    bytes += file.size();
    weight_ += file.size() * (lower_extension(input) == ".laz" ? kUsualLazRatio : 1);
    progress.check();
  }
  if (request.points) progress.begin("Counting", bytes), share_out(*request.points);
  progress.begin("Reading", bytes);
}

void Inputs::share_out(uint64_t points) {
  std::vector<uint64_t> slots(size());
  for_each_block(size(), [&](size_t index, std::vector<char>& /*buffer*/) {
    slots[index] = open(index)->reading().slots;
  });
  for (const uint64_t count : slots) points_in_files_ += count;
  if (points >= points_in_files_) return;
  weight_ = points * kBytesOfAUsualPoint;
  const auto share_of = [&](uint64_t rows) {
    return static_cast<uint64_t>(static_cast<__uint128_t>(rows) * points / points_in_files_);
  };
  // Which files are rounded up must not depend on the order in which they were named.
  std::vector<size_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return fingerprints_[index]; });
  shares_.resize(size());
  uint64_t before = 0;
  for (const size_t index : order) {
    shares_[index] = share_of(before + slots[index]) - share_of(before);
    before += slots[index];
  }
}

void Inputs::require_unchanged(size_t index, const InputFile& file) const {
  if (file.identity() != identities_[index])
    file.fail("the file changed while it was being read; open it again once it is complete");
}

std::shared_ptr<CloudFile> Inputs::open(size_t index) const {
  auto file = std::make_shared<CloudFile>(request_.inputs[index], options_, progress_);
  require_unchanged(index, file->file());
  return file;
}

PieceSource Inputs::pieces_of_file(size_t index, const CloudFile& file,
                                   std::optional<std::vector<std::string>> fields) const {
  return file.pieces({are_thinned() ? shares_[index] : UINT64_MAX, std::move(fields)});
}

PieceSource Inputs::other_pieces() {
  if (request_.inputs.empty())
    return generate(request_.demo, request_.points.value_or(default_point_count(request_.demo)));
  if (request_.inputs.size() != 1) {
    throw UsageError(
        fmt::format("--depth: expected one colour image as INPUT, found {} inputs", request_.inputs.size()));
  }
  if (!request_.intrinsics)
    throw UsageError("--depth needs the camera: give --intrinsics FX,FY,CX,CY or a calibration file");
  const InputFile colour(request_.inputs[0]), depth(request_.depth);
  PointCloud cloud = read_rgbd(colour, depth, *request_.intrinsics, request_.depth_scale, progress_);
  for (const InputFile* file : {&colour, &depth}) {
    fingerprints_.push_back(file->fingerprint());
    file->check_unchanged();
  }
  points_in_files_ = cloud.size();
  return pieces_of(request_.points && *request_.points < cloud.size() ? thinned(cloud, *request_.points)
                                                                      : std::move(cloud));
}

}  // namespace pixelrace
