// Leica's PTX: the scans of a laser scanner as text, each with its pose.
#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/ptx/scans.hpp"
#include "app/io/records/format.hpp"

namespace pixelrace {
namespace leica {
namespace {

constexpr size_t kPositionBytes = 3 * sizeof(double);

RecordLayout layout_for(size_t width) {
  constexpr std::array kNames{"x", "y", "z", "intensity", "red", "green", "blue"};
  std::vector<Field> fields;
  size_t stride = 0;
  for (size_t i = 0; i < width; ++i) {
    fields.push_back({kNames[i], i < 3 ? Scalar::kF64 : Scalar::kF32, stride});
    stride += size_of(fields.back().type);
  }
  return layout_by_names(std::move(fields), stride);
}

/// False if the line is no cell of this scan.
bool parse_cell(const Scan& scan, std::string_view line, char* record) {
  const Numbers cell(line);
  if (cell.count != scan.width && !cell.is_empty_cell()) return false;
  const glm::dvec3 own(cell.values[0], cell.values[1], cell.values[2]);
  const glm::dvec3 place = cell.is_empty_cell() ? glm::dvec3(NAN) : scan.rotation * own + scan.translation;
  store(record, std::array{place.x, place.y, place.z});
  for (size_t i = 3; i < scan.width; ++i) {
    const double value = cell.values[i];
    store(record + kPositionBytes + (i - 3) * sizeof(float), std::isnan(value) ? NAN : narrowed(value));
  }
  return true;
}

void give_block(const InputFile& file, const Scan& scan, const TextBlock& block, size_t stride,
                std::vector<char>& buffer, const RecordSink& sink) {
  buffer.resize(block.bytes);
  file.read(block.offset, buffer.data(), block.bytes);
  std::string_view text(buffer.data(), block.bytes);
  std::vector<char> records;
  size_t count = 0;
  for (uint64_t number = block.first_line; !text.empty() && block.first_row + count < scan.cells; ++number) {
    const std::string_view line = take_line(text, scan.line_end);
    if (!is_row(line)) continue;
    records.resize(records.size() + stride);
    if (!parse_cell(scan, line, &records[count++ * stride])) {
      file.fail("line {}: expected cell {} of the scan's {}, as x y z{}{}, found {}", number,
                block.first_row + count, scan.promised_cells, scan.width > 3 ? " intensity" : "",
                scan.width > 4 ? " red green blue" : "", excerpt(trimmed(line)));
    }
  }
  sink(block.first_row, records.data(), count);
}

std::vector<FilePart> list_scans(const InputFile& file, Progress& progress) {
  std::vector<FilePart> parts;
  for (Scan& scan : find_scans(file, progress)) parts.push_back({.place = std::move(scan)});
  return parts;
}

Reading read_ptx(const InputFile& file, const ReadOptions& options, Progress& progress) {
  const auto scan =
      std::make_shared<const Scan>(options.place.has_value() ? std::any_cast<Scan>(options.place)
                                                             : find_scans(file, progress).at(options.part));
  Reading reading{.layout = layout_for(scan->width), .slots = scan->cells};
  for (const TextBlock& block : scan->blocks) reading.block_starts.push_back(block.first_row);
  reading.give = [&file, scan, stride = reading.layout.stride](uint64_t first, uint64_t end,
                                                               const RecordSink& sink, Progress& watcher) {
    if (first == end) return;
    const auto from = std::ranges::upper_bound(scan->blocks, first, {}, &TextBlock::first_row) - 1;
    const std::span blocks(from, std::ranges::lower_bound(scan->blocks, end, {}, &TextBlock::first_row));
    for_each_block(blocks.size(), [&](size_t index, std::vector<char>& buffer) {
      watcher.advance(blocks[index].bytes);
      give_block(file, *scan, blocks[index], stride, buffer, sink);
    });
  };
  reading.describe_with([](Summary& cloud) {
    cloud.format = "PTX";
    cloud.up = kZUp;
    cloud.crs.horizontal = cloud.crs.vertical = metre();  // Leica defines it so.
  });
  if (scan->cells < scan->promised_cells)
    reading.warn_of_missing_points(file.cut_short(scan->cells, scan->promised_cells));
  if (scan->precedes_a_cut)
    reading.warn_of_missing_points(file.message("the file is cut short in the header of its last scan."));
  return reading;
}

}  // namespace
}  // namespace leica

extern const Format kPtxFormat{
    .name = "Leica PTX", .endings = {".ptx"}, .read = leica::read_ptx, .parts = leica::list_scans};

}  // namespace pixelrace
