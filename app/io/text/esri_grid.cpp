#include "app/io/text/records.hpp"

#include <map>
#include <numeric>

#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/records/degrees.hpp"
#include "app/io/text/cells.hpp"
#include "app/io/text/columns.hpp"

namespace pixelrace {
namespace {

constexpr size_t kLongestGridWord = 1024;

/// A row may be wrapped anywhere, so a line end is a gap like any other.
struct GridWords {
  /// Otherwise they are decimal marks.
  bool commas_are_gaps = false;

  bool is_gap(char letter) const {
    return static_cast<unsigned char>(letter) <= ' ' || letter == ';' || letter == '"' ||
           (letter == ',' && commas_are_gaps);
  }
  std::string_view take(std::string_view& text) const {
    const auto gap = [this](char letter) { return is_gap(letter); };
    const auto begin = std::ranges::find_if_not(text, gap), end = std::find_if(begin, text.end(), gap);
    text = {end, text.end()};
    return {begin, end};
  }
};

struct GridHeader {
  GridWords words;
  std::map<std::string, double> values;
  /// The gap that follows its last value.
  uint64_t end = 0;
};

GridHeader read_grid_header(const InputFile& file) {
  constexpr std::array kKeys = {"ncols",    "nrows", "xllcorner", "yllcorner",    "xllcenter", "yllcenter",
                                "cellsize", "dx",    "dy",        "nodata_value", "nodata"};
  const std::string start = file.read_up_to(0, 4 * kLongestGridWord);
  std::string_view text =
      std::string_view(start).substr(start.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  std::string_view after_first_word = text;
  GridWords{true}.take(after_first_word);
  GridHeader header{{trimmed(after_first_word, " \"").starts_with(',')}};
  while (true) {
    const std::string key = lower_case(header.words.take(text));
    if (std::ranges::count(kKeys, key) == 0) return header;
    const std::string_view word = header.words.take(text);
    const std::optional<double> value = parse_number(word, 0);
    // So far it may be a table whose first column has such a name.
    if (!value && header.values.empty()) return header;
    if (!value) file.fail("header: expected a number as the grid's {}, found {}", key, excerpt(word));
    header.values[key == "nodata" ? "nodata_value" : key] = *value;
    header.end = text.data() - start.data();
  }
}

class GridReader {
 public:
  GridReader(const InputFile& file, GridHeader header, Progress& progress)
      : file_(file), header_(std::move(header)), columns_(count("ncols")), rows_(count("nrows")) {
    for (int axis = 0; axis < 2; ++axis) {
      const std::string letter(1, "xy"[axis]);
      step_[axis] = value(header_.values.contains("d" + letter) ? "d" + letter : "cellsize");
      if (step_[axis] <= 0)
        file.fail("header: expected a grid's cells to have a size, found {}", step_[axis]);
      south_west_[axis] = header_.values.contains(letter + "llcenter")
                              ? value(letter + "llcenter")
                              : value(letter + "llcorner") + step_[axis] / 2;
    }
    if (header_.values.contains("nodata_value")) no_data_ = header_.values.at("nodata_value");
    first_cells_.resize(blocks_for(file.bytes_from(header_.end), kBlockBytes) + 1);
    for_each_block(first_cells_.size() - 1, [&](size_t block, std::vector<char>& buffer) {
      progress.advance(0);
      uint64_t cells = 0;
      for_each_word(block, buffer, [&](std::string_view) { ++cells; });
      first_cells_[block + 1] = cells;
    });
    std::partial_sum(first_cells_.begin(), first_cells_.end(), first_cells_.begin());
    if (found() > promised())
      file.fail("expected the {} by {} heights that the grid's header names, found {}", columns_, rows_,
                found());
  }

  uint64_t found() const { return first_cells_.back(); }
  uint64_t promised() const { return columns_ * rows_; }
  double step() const { return step_[0]; }
  std::vector<uint64_t> block_starts() const { return {first_cells_.begin(), first_cells_.end() - 1}; }

  void give(uint64_t first, uint64_t end, const RecordSink& sink, Progress& progress) const {
    const size_t begin = std::ranges::upper_bound(first_cells_, first) - first_cells_.begin() - 1;
    const size_t stop = std::ranges::lower_bound(first_cells_, end) - first_cells_.begin();
    for_each_block(std::max(stop, begin) - begin, [&](size_t block, std::vector<char>& buffer) {
      block += begin;
      progress.advance(kBlockBytes);
      std::vector<glm::dvec3> points;
      for_each_word(block, buffer, [&](std::string_view word) {
        points.push_back(point_of(first_cells_[block] + points.size(), word));
      });
      sink(first_cells_[block], reinterpret_cast<char*>(points.data()), points.size());
    });
  }

 private:
  double value(const std::string& key) const {
    const auto found = header_.values.find(key);
    if (found == header_.values.end() || !std::isfinite(found->second))
      file_.fail("header: expected the grid's {}, found none", key);
    return found->second;
  }

  uint64_t count(const std::string& key) const {
    const double number = value(key);
    if (number < 1 || number > UINT32_MAX || number != std::floor(number))
      file_.fail("header: expected a count as the grid's {}, found {}", key, number);
    return static_cast<uint64_t>(number);
  }

  /// A word belongs to the block that has the gap before it.
  template <class Use>
  void for_each_word(size_t block, std::vector<char>& buffer, Use use) const {
    const uint64_t start = header_.end + block * kBlockBytes;
    buffer.resize(std::min<uint64_t>(kBlockBytes + kLongestGridWord, file_.bytes_from(start)));
    file_.read(start, buffer.data(), buffer.size());
    for (std::string_view text(buffer.data(), buffer.size());;) {
      const std::string_view word = header_.words.take(text);
      const size_t at = word.data() - buffer.data();
      if (word.empty() || at > kBlockBytes) return;
      if (at > 0) use(word);
    }
  }

  glm::dvec3 point_of(uint64_t cell, std::string_view word) const {
    const uint64_t row = cell / columns_, column = cell % columns_;
    const std::optional<double> height = parse_number(word, 0);
    if (!height)
      file_.fail("row {}, column {} of the grid: expected a number, found {}", row + 1, column + 1,
                 excerpt(word));
    // The lowest float is a usual choice, and the header may give it with more digits than the cells.
    const bool is_missing =
        *height == no_data_ || (std::abs(no_data_) > 1e30 && std::abs(*height / no_data_ - 1) < 1e-3);
    return {south_west_[0] + static_cast<double>(column) * step_[0],
            south_west_[1] + static_cast<double>(rows_ - 1 - row) * step_[1], is_missing ? NAN : *height};
  }

  const InputFile& file_;
  const GridHeader header_;
  const uint64_t columns_, rows_;
  std::array<double, 2> step_{}, south_west_{};
  /// The format's default.
  double no_data_ = -9999;
  /// The first cell of each block, and then the number of all cells.
  std::vector<uint64_t> first_cells_;
};

}  // namespace

std::optional<Reading> read_esri_grid(const InputFile& file, const ReadOptions& options, Progress& progress) {
  const GridHeader header = read_grid_header(file);
  if (!header.values.contains("ncols") && !header.values.contains("nrows")) return std::nullopt;
  const std::vector<std::string> names =
      options.columns.empty() ? std::vector<std::string>{"x", "y", "z"} : without_types(options.columns);
  if (names.size() != 3)
    file.fail("a grid has 3 values for each point, but --columns names {}", names.size());
  const auto grid = std::make_shared<GridReader>(file, header, progress);
  Reading reading{
      .layout = layout_by_names(
          {{names[0], Scalar::kF64, 0}, {names[1], Scalar::kF64, 8}, {names[2], Scalar::kF64, 16}},
          sizeof(glm::dvec3)),
      .slots = grid->found(),
      .give = std::bind_front(&GridReader::give, grid),
      .block_starts = grid->block_starts()};
  reading.describe_with([](Summary& cloud) {
    cloud.format = "ESRI ASCII grid";
    cloud.up = kZUp;
  });
  if (grid->found() < grid->promised())
    reading.warn_of_missing_points(file.cut_short(grid->found(), grid->promised()));
  if (!names_lengths(reading.layout)) recognise_degrees(reading, grid->step() < 0.1);
  return reading;
}

}  // namespace pixelrace
