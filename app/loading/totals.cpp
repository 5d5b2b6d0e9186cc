#include "app/loading/totals.hpp"

#include "app/loading/inputs.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/shared_system.hpp"
#include "render/core/thread_pool.hpp"

namespace pixelrace {
namespace {

void add_colours(ScanTotals& to, const std::array<uint64_t, 3>& sums) {
  for (size_t channel = 0; channel < sums.size(); ++channel) to.colour_sums[channel] += sums[channel];
}

ScanTotals totals_of(const PieceSource& source, Progress& progress) {
  std::vector<ScanTotals> pieces(source.size());
  const auto count = [&](size_t piece, const PointCloud& cloud) {
    pieces[piece] = {summary_of(cloud), colour_sums_of(cloud)};
  };
  for_each_piece(source, progress, count);
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    if (source.is_outdated && source.is_outdated(piece)) count(piece, source.read(piece, progress));
  }
  ScanTotals file = pieces[0];
  for (const ScanTotals& piece : std::span(pieces).subspan(1)) {
    add_points(file.summary, piece.summary);
    add_colours(file, piece.colour_sums);
  }
  if (source.describe) source.describe(file.summary, true);
  return file;
}

}  // namespace

ScanTotals total_up(LoadRequest request, Progress& progress) {
  if (!request.inputs.empty()) request.points.reset();
  Inputs inputs(request, progress);
  if (!inputs.are_files()) return totals_of(inputs.other_pieces(), progress);
  std::vector<ScanTotals> files(inputs.size());
  std::vector<std::exception_ptr> failures(inputs.size());
  // Small files are read side by side. A large one has the whole budget, and uses all cores itself.
  constexpr uint64_t kFileBytesAtOnce = 8 << 20;
  ThreadPool pool(kFileBytesAtOnce);
  for (size_t index = 0; index < inputs.size(); ++index) {
    std::error_code reading_will_fail;
    const uint64_t bytes = std::min(kFileBytesAtOnce, fs::file_size(inputs.path(index), reading_will_fail));
    pool.post({index, index, bytes, [&, index] {
                 try {
                   files[index] = totals_of(
                       inputs.open(index)->pieces({.fields = std::vector<std::string>()}), progress);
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
  ScanTotals all{merge_files(summaries)};
  inputs.account_for(failures, all.summary, summaries.empty() ? nullptr : summaries[0]);
  std::vector<std::string> labels;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (failures[index]) continue;
    all.layers.emplace_back(inputs.name(index), files[index].summary);
    labels.push_back(inputs.name(index).label);
  }
  if (const std::optional<SystemConflict> conflict = find_system_conflict(summaries, labels))
    all.summary.warnings.push_back(conflict->description + ". They are drawn together only with --unit.");
  for (const ScanTotals& file : files) add_colours(all, file.colour_sums);
  return all;
}

}  // namespace pixelrace
