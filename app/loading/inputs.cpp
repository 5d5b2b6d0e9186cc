#include "app/loading/inputs.hpp"

#include <numeric>

#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/formats.hpp"
#include "app/io/sensor/rgbd.hpp"
#include "app/io/text/columns.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/demos.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kBytesOfAUsualPoint = 32, kUsualLazRatio = 8;
/// About what a tile takes however few its points, since it is filled up to a whole group.
constexpr uint64_t kLeastWeight = 32 << 10;

/// Files of one name are told apart by as many of their folders as it takes.
void add_labels(std::vector<LayerName>& names) {
  const auto ending = [](const LayerName& name, size_t folders) {
    size_t start = name.path.size();
    for (size_t i = 0; i <= folders && start > 0; ++i) start = name.path.rfind('/', start - 1);
    return name.path.substr(start + 1) + (name.scan > 0 ? fmt::format("#{}", name.scan) : "");
  };
  constexpr size_t kMostFolders = 16;
  for (size_t folders = 0; folders <= kMostFolders; ++folders) {
    std::map<std::string, size_t> uses;
    for (const LayerName& name : names) ++uses[ending(name, folders)];
    for (LayerName& name : names) {
      if (name.label.empty() && (uses[ending(name, folders)] == 1 || folders == kMostFolders))
        name.label = ending(name, folders);
    }
    if (uses.size() == names.size()) return;
  }
}

std::string text_of(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const Error& error) {
  return error.what();
}

}  // namespace

Inputs::Inputs(const LoadRequest& request, Progress& progress)
    : request_(request), progress_(progress), options_{parse_column_list(request.columns)} {
  if (request.inputs.empty()) {
    if (!request.depth.empty()) throw UsageError("--depth needs the colour image as INPUT");
    const uint64_t points = request.points.value_or(default_point_count(request.demo));
    weight_ = points * sizeof(Point) / 2;
    progress.begin("Generating", points);
  }
  if (!are_files()) {
    names_.resize(1);
    return;
  }
  uint64_t bytes = 0;
  for (size_t input = 0; input < request.inputs.size(); ++input) {
    bytes += add_file(input);
    progress.check();
  }
  add_labels(names_);
  if (request.points) {
    progress.begin("Counting", bytes);
    share_out(*request.points);
  }
  progress.begin("Reading", bytes);
}

uint64_t Inputs::add_file(size_t input) {
  const fs::path& path = request_.inputs[input];
  const LayerName whole{input, fs::absolute(path).lexically_normal().string()};
  fingerprints_.emplace_back();
  identities_.emplace_back();
  refusals_.emplace_back();
  try {
    const InputFile file(path);
    fingerprints_.back() = file.fingerprint();
    identities_.back() = file.identity();
    const Format& format = format_of(file, options_);
    std::vector<FilePart> scans =
        format.parts != nullptr ? format.parts(file, progress_) : std::vector<FilePart>(1);
    for (size_t scan = 0; scan < scans.size(); ++scan) {
      names_.push_back({input, whole.path, scans.size() > 1 ? scan + 1 : 0, valid_utf8(scans[scan].name)});
      places_.push_back(std::move(scans[scan].place));
    }
    weight_ += std::max(kLeastWeight, file.size() * (lower_extension(path) == ".laz" ? kUsualLazRatio : 1));
    return file.size();
  } catch (const Error&) {
    refusals_.back() = std::current_exception();
    names_.push_back(whole);
    places_.emplace_back();
    return 0;
  }
}

ReadOptions Inputs::read_options(size_t index) const {
  ReadOptions options = options_;
  options.part = std::max<size_t>(names_[index].scan, 1) - 1;
  options.place = places_[index];
  return options;
}

void Inputs::account_for(const std::vector<std::exception_ptr>& failures, Summary& merged,
                         const Summary* first) const {
  if (std::ranges::count(failures, nullptr) == 0) std::rethrow_exception(failures[0]);
  if (first != nullptr && request_.inputs.size() == 1 && size() > 1)
    merged.format = fmt::format("{}, {} scans", first->format, size());
  for (size_t index = 0; index < size(); ++index) {
    if (!failures[index]) continue;
    merged.is_partial = true;
    const std::string what = names_[index].scan > 0 ? fmt::format("Its scan {}", names_[index].scan) : "It";
    merged.warnings.push_back(fmt::format("{}. {} is left out.", text_of(failures[index]), what));
  }
}

void Inputs::share_out(uint64_t points) {
  std::vector<uint64_t> slots(size());
  for_each_block(size(), [&](size_t index, std::vector<char>& /*buffer*/) {
    try {
      slots[index] = open(index)->reading().slots;
    } catch (const Error&) {
      slots[index] = 0;  // reading it will say why
    }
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
  std::ranges::stable_sort(order, {}, [&](size_t index) { return fingerprints_[names_[index].input]; });
  shares_.resize(size());
  uint64_t before = 0;
  for (const size_t index : order) {
    shares_[index] = share_of(before + slots[index]) - share_of(before);
    before += slots[index];
  }
}

void Inputs::require_unchanged(size_t index, const InputFile& file) const {
  if (refusals_[names_[index].input]) std::rethrow_exception(refusals_[names_[index].input]);
  if (file.identity() != identities_[names_[index].input])
    file.fail("the file changed while it was being read; open it again once it is complete");
}

std::shared_ptr<CloudFile> Inputs::open(size_t index) const {
  auto file = std::make_shared<CloudFile>(path(index), read_options(index), progress_);
  require_unchanged(index, file->file());
  return file;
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
