#include "app/loading/totals.hpp"

#include "app/loading/covered_ground.hpp"
#include "app/loading/inputs.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/shared_system.hpp"
#include "render/core/thread_pool.hpp"
#include "render/model/survey.hpp"

namespace pixelrace {
namespace {

constexpr const char* kClassField = "classification";

void add_tallies(Totals& whole, const Totals& part) {
  for (size_t channel = 0; channel < part.colour_sums.size(); ++channel)
    whole.colour_sums[channel] += part.colour_sums[channel];
  add_counts(whole.classes, part.classes);
}

double ground_area(const Summary& cloud, const CoveredGround& ground) {
  if (cloud.in_camera_frame || cloud.up.value_or(kZUp).z == 0) return 0;
  const glm::dvec2 stretch =
      cloud.geographic ? metres_per_degree((cloud.min.y + cloud.max.y) / 2) : glm::dvec2(1);
  return ground.area() * stretch.x * stretch.y;
}

/// Also adds the points to `ground`, which must be empty.
Totals totals_of(const PieceSource& source, CoveredGround& ground, Progress& progress) {
  std::vector<Totals> pieces(source.size());
  const auto count = [&](size_t piece, const PointCloud& cloud) {
    const Attribute* classes = cloud.find_attribute(kClassField);
    pieces[piece] = {summary_of(cloud), colour_sums_of(cloud),
                     classes != nullptr ? count_categories(*classes) : CategoryCounts()};
  };
  std::mutex mutex;
  for_each_piece(source, progress, [&](size_t piece, const PointCloud& cloud) {
    count(piece, cloud);
    const CoveredGround of_piece(cloud);
    const std::lock_guard lock(mutex);
    ground.add(of_piece);
  });
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    if (source.is_outdated && source.is_outdated(piece)) count(piece, source.read(piece, progress));
  }
  Totals file = pieces[0];
  for (const Totals& piece : std::span(pieces).subspan(1)) {
    add_points(file.summary, piece.summary);
    add_tallies(file, piece);
  }
  if (source.describe) source.describe(file.summary, true);
  file.area = ground_area(file.summary, ground);
  return file;
}

/// One sample of all the files is coarser than their own, so their areas set its limits.
double joint_area(const ScanTotals& all, const CoveredGround& ground) {
  double largest = 0, sum = 0;
  for (const auto& [name, file] : all.layers) {
    largest = std::max(largest, file.area);
    sum += file.area;
  }
  return all.layers.size() == 1 ? sum : std::clamp(ground_area(all.summary, ground), largest, sum);
}

}  // namespace

ScanTotals total_up(LoadRequest request, Progress& progress) {
  if (!request.inputs.empty()) request.points.reset();
  Inputs inputs(request, progress);
  CoveredGround ground;
  if (!inputs.are_files()) return {totals_of(inputs.other_pieces(), ground, progress)};
  std::mutex mutex;
  std::vector<Totals> files(inputs.size());
  std::vector<std::exception_ptr> failures(inputs.size());
  // Small files are read side by side. A large one has the whole budget, and uses all cores itself.
  constexpr uint64_t kFileBytesAtOnce = 8 << 20;
  ThreadPool pool(kFileBytesAtOnce);
  for (size_t index = 0; index < inputs.size(); ++index) {
    std::error_code reading_will_fail;
    const uint64_t bytes = std::min(kFileBytesAtOnce, fs::file_size(inputs.path(index), reading_will_fail));
    pool.post({index, index, bytes, [&, index] {
                 try {
                   CoveredGround of_file;
                   const PieceOptions options{.fields = std::vector<std::string>{kClassField}};
                   files[index] = totals_of(inputs.open(index)->pieces(options), of_file, progress);
                   const std::lock_guard lock(mutex);
                   ground.add(of_file);
                 } catch (const Error&) {
                   failures[index] = std::current_exception();
                 }
               }});
  }
  pool.finish();
  std::vector<const Summary*> summaries;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (!failures[index]) summaries.push_back(&files[index].summary);
  }
  ScanTotals all{{merge_files(summaries)}};
  inputs.account_for(failures, all.summary, summaries.empty() ? nullptr : summaries[0]);
  std::vector<std::string> labels;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (failures[index]) continue;
    all.layers.emplace_back(inputs.name(index), files[index]);
    add_tallies(all, files[index]);
    labels.push_back(inputs.name(index).label);
  }
  const std::optional<SystemConflict> conflict = find_system_conflict(summaries, labels);
  if (conflict)
    all.summary.warnings.push_back(conflict->description + ". They are drawn together only with --unit.");
  if (!conflict || conflict->is_vertical) all.area = joint_area(all, ground);
  return all;
}

}  // namespace pixelrace
