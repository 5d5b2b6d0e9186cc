#include "app/io/ptx/scans.hpp"

#include <glm/matrix.hpp>

#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/ptx/assembly.hpp"
#include "app/io/text/cells.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace::leica {
namespace {

constexpr uint64_t kHeaderRows = 10;

/// Goes forward through the lines that hold something, and reads only the blocks that it stops in.
class RowCursor {
 public:
  RowCursor(const InputFile& file, char line_end, std::vector<TextBlock> blocks, const Progress& progress)
      : file_(file), line_end_(line_end), blocks_(std::move(blocks)), progress_(progress) {
    enter(0);
  }

  uint64_t row() const { return row_; }
  uint64_t rows_left() const { return blocks_.back().first_row + blocks_.back().rows - row_; }

  /// Fails at the end of the blocks.
  std::string_view next() {
    do {
      while (at_ == text_.size()) {
        if (block_ + 1 == blocks_.size())
          file_.fail("line {}: expected the ten lines of a PTX header, found no more", line_);
        enter(block_ + 1);
      }
      std::string_view rest = std::string_view(text_).substr(at_);
      last_ = take_line(rest, line_end_);
      at_ = text_.size() - rest.size();
      ++line_;
    } while (!is_row(last_));
    ++row_;
    return last_;
  }

  /// Whether the last row has no line end, so that it may have been cut.
  bool is_open() const { return at_ == text_.size() && text_.back() != line_end_; }

  /// Stops after row `end - 1`, which must be there.
  void skip_to(uint64_t end) {
    size_t block = block_;
    while (blocks_[block].first_row + blocks_[block].rows < end) ++block;
    if (block != block_) enter(block);
    while (row_ < end) next();
  }

  /// The blocks that hold the next `rows` rows, which they count from 0. They may go on after those.
  std::vector<TextBlock> blocks_ahead(uint64_t rows) const {
    std::vector<TextBlock> ahead;
    for (size_t i = block_; i < blocks_.size() && blocks_[i].first_row < row_ + rows; ++i) {
      TextBlock block = blocks_[i];
      if (i == block_) {
        block = {.offset = block.offset + at_, .bytes = block.bytes - at_, .first_line = line_};
      } else {
        block.first_row -= row_;
      }
      ahead.push_back(block);
    }
    return ahead;
  }

  /// The byte after the last row.
  uint64_t offset() const { return blocks_[block_].offset + at_; }

  /// Blames the last row.
  [[noreturn]] void fail_expecting(std::string_view expected) const {
    file_.fail("line {}: expected {}, found {}", line_ - 1, expected, excerpt(trimmed(last_)));
  }

 private:
  void enter(size_t block) {
    progress_.check();
    block_ = block;
    text_ = file_.read_up_to(blocks_[block].offset, blocks_[block].bytes);
    at_ = 0;
    row_ = blocks_[block].first_row;
    line_ = blocks_[block].first_line;
  }

  const InputFile& file_;
  char line_end_;
  std::vector<TextBlock> blocks_;
  const Progress& progress_;
  size_t block_ = 0, at_ = 0;
  std::string text_;
  std::string_view last_;
  uint64_t row_ = 0, line_ = 0;
};

uint64_t read_count(RowCursor& rows, std::string_view expected) {
  std::string_view line = rows.next();
  // Files that were joined end to end each bring their own mark.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const Numbers numbers(line);
  const double count = numbers.values[0];
  if (numbers.count != 1 || count < 0 || count > kMaxPoints || count != std::floor(count))
    rows.fail_expecting(expected);
  return static_cast<uint64_t>(count);
}

glm::dvec4 read_vector(RowCursor& rows, size_t count, std::string_view meaning) {
  const Numbers numbers(rows.next());
  if (numbers.count != count ||
      !std::ranges::all_of(numbers.values, [](double value) { return std::isfinite(value); }))
    rows.fail_expecting(fmt::format("the {} numbers of {}", count, meaning));
  return {numbers.values[0], numbers.values[1], numbers.values[2], numbers.values[3]};
}

/// `start` says what the first line should be, for the message if it is not.
Scan read_header(RowCursor& rows, std::string_view start) {
  Scan scan;
  const uint64_t columns = read_count(rows, start);
  scan.promised_cells = columns * read_count(rows, "a PTX scan's number of rows");
  if (scan.promised_cells > kMaxPoints)
    rows.fail_expecting(fmt::format("a number of rows that gives {} columns fewer than 2^32 cells", columns));
  // These describe the scanner. Only the matrix places the points, and it may be for another frame.
  read_vector(rows, 3, "the scanner's position");
  for (int axis = 0; axis < 3; ++axis) read_vector(rows, 3, "one of the scanner's axes");
  // The file multiplies row vectors, so its rows are our columns.
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec4 row = read_vector(rows, 4, "a row of the scan's matrix");
    constexpr double kRounding = 1e-6;
    if (std::abs(row.w) > kRounding)
      rows.fail_expecting("a row that ends in 0, since a PTX matrix has its translation in the last row");
    scan.rotation[axis] = row;
  }
  if (glm::determinant(scan.rotation) == 0) rows.fail_expecting("a matrix that does not flatten the scan");
  scan.translation = read_vector(rows, 4, "a row of the scan's matrix");
  return scan;
}

/// Leaves the cursor after the scan's last cell.
void find_cells(RowCursor& rows, Scan& scan) {
  scan.cells = std::min(scan.promised_cells, rows.rows_left());
  if (scan.cells == 0) return;
  scan.blocks = rows.blocks_ahead(scan.cells);
  const uint64_t end = rows.row() + scan.cells;
  // Empty cells may lack the colour that the points have, so the first point decides.
  Numbers cell(rows.next());
  while (cell.is_empty_cell() && rows.row() < end) cell = Numbers(rows.next());
  if (!cell.is_empty_cell() && (cell.count == 3 || cell.count == Numbers::kMost)) scan.width = cell.count;
  if (rows.row() < end) {
    rows.skip_to(end - 1);
    cell = Numbers(rows.next());
  }
  // A last line with no line end is whole only if it completes the scan and has all its numbers.
  const bool is_short = !cell.is_empty_cell() && cell.count < scan.width;
  if (rows.is_open() && (is_short || scan.cells < scan.promised_cells)) --scan.cells;
  scan.blocks.back().bytes = rows.offset() - scan.blocks.back().offset;
}

}  // namespace

Numbers::Numbers(std::string_view line) {
  for (CellReader reader(line, {.decimal_mark = 0}); !reader.done(); ++count) {
    if (count < kMost && reader.next_number(values[count])) continue;
    count = 0;
    return;
  }
}

std::vector<Scan> find_scans(const InputFile& file, Progress& progress) {
  if (is_ptx_assembly(file.path()))
    file.fail("expected a Leica PTX scan, found NVIDIA's PTX assembly; to run a kernel, open its .cu file");
  const std::string head = file.read_up_to(0, kBlockBytes);
  if (head.substr(0, 64).find('\0') != std::string::npos)
    file.fail("line 1: expected a PTX scan as UTF-8 text, found zero bytes, as in UTF-16 or a binary file");
  const uint64_t start = head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const char line_end = line_end_of(head);
  std::string expected = "a PTX scan's number of columns";
  // A wrong file is refused before all of it is read.
  RowCursor first_rows(file, line_end, {{.offset = start, .bytes = kMaxTextBytes, .first_line = 1}},
                       progress);
  read_header(first_rows, expected);

  RowCursor rows(file, line_end, index_lines(file, start, 1, line_end, {}, progress), progress);
  const bool is_open = file.read_up_to(file.size() - 1, 1)[0] != line_end;
  std::vector<Scan> scans;
  while (rows.rows_left() > 0) {
    const bool lacks_a_line_end = rows.rows_left() == kHeaderRows && is_open;
    if (!scans.empty() && (rows.rows_left() < kHeaderRows || lacks_a_line_end)) {
      read_count(rows, expected);  // Further points are no header.
      scans.back().precedes_a_cut = true;
      break;
    }
    Scan& scan = scans.emplace_back(read_header(rows, expected));
    scan.line_end = line_end;
    find_cells(rows, scan);
    expected = fmt::format("another scan's number of columns after the {} cells of scan {}", scan.cells,
                           scans.size());
  }
  return scans;
}

}  // namespace pixelrace::leica
