#include "app/io/text/records.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/text/lines.hpp"
#include "app/io/text/plain_cells.hpp"

namespace pixelrace {
namespace {

/// A field for each column. Coordinates are parsed as doubles, so that none of their digits are lost.
std::vector<Field> fields_of(const std::vector<TextColumn>& columns, size_t& stride) {
  std::vector<Field> fields;
  stride = 0;
  for (const TextColumn& column : columns) {
    const bool widen = column.type == Scalar::kF32 && column.name.size() == 1 && axis_named(column.name);
    fields.push_back({column.is_list ? "_" : column.name, widen ? Scalar::kF64 : column.type, stride});
    if (fields.back().name != "_") stride += size_of(fields.back().type);
  }
  return fields;
}

/// False if the type cannot hold the number.
bool store_number(Scalar type, double number, char* at) {
  return with_type(type, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      store(at,
            static_cast<T>(std::abs(number) > std::numeric_limits<T>::max() ? number * INFINITY : number));
    } else {
      // Writers mix up signed and unsigned, above all for colours, so either range will do.
      using Unsigned = std::make_unsigned_t<T>;
      const double span = 2.0 * double(Unsigned{1} << (8 * sizeof(T) - 1));
      const double lowest = std::is_signed_v<T> || sizeof(T) == 4 ? -span / 2 : 0;
      if (!(number >= lowest && number + 0.5 < span)) return false;
      store(at,
            number < 0 ? Unsigned(static_cast<int64_t>(number - 0.5)) : Unsigned(std::floor(number + 0.5)));
    }
    return true;
  });
}

/// Writers print a packed colour's bits as a float or as an integer, whichever type they declare. No colour
/// gives the float that an opaque one gives as an integer.
Scalar packed_colour_type(Scalar declared, double number) {
  if (number >= 0xFF000000 && number <= 0xFFFFFFFF) return Scalar::kU32;
  return number != std::floor(number) || std::abs(number) > 0xFFFFFFFF ? Scalar::kF32 : declared;
}

class RowParser {
 public:
  RowParser(const InputFile& file, const TextTable& table, const RecordLayout& layout)
      : file_(file), table_(table) {
    size_t stride = 0;
    const std::vector<Field> fields = fields_of(table.columns, stride);
    for (size_t i = 0; i < fields.size(); ++i) {
      const auto is_this = [&](const Field& field) {
        return !field.name.empty() && field.offset == fields[i].offset;
      };
      const bool used = fields[i].name != "_";
      const bool vital = used && (std::ranges::any_of(layout.position, is_this) ||
                                  std::ranges::any_of(layout.colour, is_this));
      // Without delimiters there is no telling which cell a short row lacks.
      const bool required =
          vital || table.point_rows || (used && table.dialect.delimiter == ' ' && !table.columns[i].is_label);
      const bool packed_colour = layout.colour_coding == ColourCoding::kPacked && is_this(layout.colour[0]) &&
                                 size_of(fields[i].type) == 4;
      cells_.push_back(
          {fields[i].offset, fields[i].type, used, table.columns[i].is_list, required, packed_colour});
    }
  }

  struct Fault {
    size_t column = 0;
    /// The cell that could not be read. Without one, the row has too few or too many.
    std::optional<std::string_view> cell;
    /// Cutting a good row short could have done this.
    bool at_end = false;
  };

  /// Removes the first line from `text`, if it is a plain row. `text` must be padded for PlainCellReader.
  bool take_plain_row(std::string_view& text, char line_end, char* record) const {
    PlainCellReader reader(text, table_.dialect);
    for (const Cell *cell = cells_.data(), *last = &cells_.back();; ++cell) {
      if (cell->used) {
        double number = 0;
        if (!reader.read_number(number) || !cell->put(number, record)) return false;
      } else if (cell->is_list || !reader.skip_word()) {
        return false;
      }
      if (cell == last) break;
      if (!reader.skip_delimiter()) return false;
    }
    if (!reader.skip_line_end(line_end)) return false;
    text.remove_prefix(reader.position() - text.data());
    return true;
  }

  /// With `whole`, even the cells that a row may leave off must be there.
  std::optional<Fault> parse(std::string_view line, char* record, bool whole = false) const {
    CellReader reader(line, table_.dialect);
    for (size_t column = 0; column < cells_.size(); ++column) {
      const Cell& cell = cells_[column];
      double number = NAN;
      if (reader.done()) {
        if (cell.required || (whole && cell.used && !table_.columns[column].is_label))
          return Fault{column, std::nullopt, true};
        if (cell.used) store(record + cell.offset, number);
      } else if (cell.used) {
        const char* start = reader.position();
        if (reader.next_number(number) && cell.put(number, record)) continue;
        if (table_.columns[column].is_label) {
          reader.next();
          store<double>(record + cell.offset, NAN);
          continue;
        }
        CellReader again({start, line.data() + line.size()}, table_.dialect);
        const std::string_view text = again.next();
        return Fault{column, text, again.done()};
      } else if (const std::string_view text = reader.next(); cell.is_list) {
        const std::optional<uint64_t> length = number_in<uint64_t>(text);
        if (!length) return Fault{column, text, reader.done()};
        for (uint64_t item = 0; item < *length; ++item, reader.next()) {
          if (reader.done()) return Fault{column, std::nullopt, true};
        }
      }
    }
    while (!reader.done() && !table_.has_tails) {
      const std::string_view extra = reader.next();
      if (is_comment(extra)) break;
      if (is_row(extra)) return Fault{cells_.size()};
    }
    return std::nullopt;
  }

  [[noreturn]] void fail(const Fault& fault, std::string_view line, uint64_t line_number) const {
    const char* open_quote =
        std::ranges::count(line, '"') % 2 != 0 ? "; the line has a quote that is not closed" : "";
    if (!fault.cell) {
      const size_t found = split_cells(line, table_.dialect.delimiter).size();
      const bool may_be_a_tail = !table_.point_rows && !table_.has_tails && found > 3;
      file_.fail("line {}: expected {} values, found {} in {}{}", line_number, cells_.size(), found,
                 excerpt(trimmed(line)),
                 *open_quote == 0 && may_be_a_tail
                     ? "; if rows differ in length, name their first columns with --columns"
                     : open_quote);
    }
    file_.fail("line {}, column {} ({}): expected {}, found {}{}", line_number, fault.column + 1,
               valid_utf8(table_.columns[fault.column].name), expected_in(fault.column, *fault.cell),
               excerpt(*fault.cell), open_quote);
  }

 private:
  std::string expected_in(size_t column, std::string_view found) const {
    const Scalar type = cells_[column].type;
    if (!is_floating(type)) return fmt::format("an integer of {} bits", 8 * size_of(type));
    const bool has_marks =
        found.find_first_of(",.' ") != std::string_view::npos &&
        found.find_first_not_of("0123456789,.' ", found.starts_with('-')) == std::string_view::npos;
    if (!has_marks) return "a number";
    if (table_.dialect.decimal_mark == 0) return "a number with no thousands separator";
    return fmt::format("a number with a decimal {} and no thousands separator",
                       table_.dialect.decimal_mark == ',' ? "comma" : "point");
  }

  struct Cell {
    size_t offset;
    Scalar type;
    bool used, is_list, required, packed_colour;

    bool put(double number, char* record) const {
      if (type != Scalar::kF64)
        return store_number(packed_colour ? packed_colour_type(type, number) : type, number, record + offset);
      store(record + offset, number);
      return true;
    }
  };

  const InputFile& file_;
  const TextTable& table_;
  std::vector<Cell> cells_;
};

class TableReader {
 public:
  TableReader(const InputFile& file, TextTable table, Progress& progress)
      : file_(file),
        table_(std::move(table)),
        layout_(layout_of(table_.columns)),
        parser_(file, table_, layout_),
        line_end_(line_end_of(file.read_up_to(table_.start, kBlockBytes))),
        blocks_(index_lines(file, table_.start, table_.first_line, line_end_, delimiters_around_quotes(),
                            progress)),
        slots_(count_slots()),
        counts_(blocks_.size()) {}

  Reading outline() const {
    Reading reading{.layout = layout_, .slots = slots_, .last_waits = true};
    for (const TextBlock& block : blocks_) reading.block_starts.push_back(first_slot_of(block));
    return reading;
  }

  void give(uint64_t first, uint64_t end, const RecordSink& sink, Progress& progress) {
    const auto begin = std::ranges::partition_point(blocks_, [&](const TextBlock& block) {
      return block.first_row + block.rows <= table_.skipped_rows + first;
    });
    const auto stop = std::partition_point(
        begin, blocks_.end(), [&](const TextBlock& block) { return first_slot_of(block) < end; });
    for_each_block(stop - begin, [&](size_t index, std::vector<char>& text) {
      index += begin - blocks_.begin();
      progress.advance(blocks_[index].bytes);
      const Counts counts = read_block(blocks_[index], text, sink);
      const std::lock_guard lock(mutex_);
      counts_[index] = counts;
    });
    if (end == slots_ && !open_line_.empty()) has_read_open_line_ = read_open_line(sink);
  }

  void add_warnings(Summary& cloud) const {
    auto [found, promised] = total();
    found += has_read_open_line_ ? 1 : 0;
    const bool has_cut_line = !open_line_.empty() && !has_read_open_line_;
    cloud.is_partial = promised > found || has_cut_line;
    if (promised > found) {
      cloud.warnings.push_back(file_.cut_short(found, promised));
    } else if (has_cut_line) {
      cloud.warnings.push_back(
          file_.message("the file is cut short: line {} is incomplete.", open_line_number_));
    } else if ((table_.first_count || table_.point_rows) && promised < found) {
      cloud.warnings.push_back(file_.message("the {} says {} points, but there are {}.",
                                             table_.point_rows ? "header" : "count line", promised, found));
    }
  }

 private:
  /// They are kept for each block, since a block may be read twice.
  struct Counts {
    uint64_t found = 0, promised = 0;
  };

  Counts total() const {
    Counts sum{0, table_.point_rows.value_or(table_.first_count.value_or(0))};
    const std::lock_guard lock(mutex_);
    for (const Counts& counts : counts_) {
      sum.found += counts.found;
      sum.promised += counts.promised;
    }
    return sum;
  }

  std::string_view delimiters_around_quotes() const {
    if (!table_.has_quoted_breaks) return {};
    return table_.dialect.delimiter == ' ' ? " \t" : std::string_view(&table_.dialect.delimiter, 1);
  }

  uint64_t first_slot_of(const TextBlock& block) const {
    return std::max(block.first_row, table_.skipped_rows) - table_.skipped_rows;
  }

  uint64_t count_slots() const {
    const uint64_t rows = blocks_.empty() ? 0 : blocks_.back().first_row + blocks_.back().rows;
    const uint64_t all = rows - std::min(rows, table_.skipped_rows),
                   counted = table_.point_rows.value_or(all);
    return all > counted && (table_.has_later_rows || !ends_in_a_point()) ? counted : all;
  }

  bool ends_in_a_point() const {
    const auto block = std::ranges::find_if(blocks_.rbegin(), blocks_.rend(), &TextBlock::rows);
    const std::string text = file_.read_up_to(block->offset, block->bytes);
    std::string_view last;
    for (std::string_view rest = text; !rest.empty();) {
      if (const std::string_view line = take_line(rest, line_end_); is_row(line)) last = line;
    }
    std::vector<char> record(layout_.stride);
    return !parser_.parse(last, record.data(), true);
  }

  Counts read_block(const TextBlock& block, std::vector<char>& buffer, const RecordSink& sink) {
    const uint64_t first_slot = first_slot_of(block), begin = first_slot + table_.skipped_rows;
    Counts counts;
    if (begin >= block.first_row + block.rows) return counts;
    buffer.resize(block.bytes + PlainCellReader::kPadding);
    std::fill_n(&buffer[block.bytes], PlainCellReader::kPadding, '\0');
    file_.read(block.offset, buffer.data(), block.bytes);

    const size_t batch_rows = std::clamp<size_t>(kBlockBytes / 4 / layout_.stride, 1, block.rows);
    std::vector<char> records(batch_rows * layout_.stride);
    uint64_t slot = first_slot;
    size_t pending = 0;
    const auto flush = [&] {
      sink(slot, records.data(), pending);
      counts.found += pending;
      slot += std::exchange(pending, 0);
    };
    const uint64_t end = std::min(block.first_row + block.rows, table_.skipped_rows + slots_);
    uint64_t row = block.first_row;
    std::string_view text(buffer.data(), block.bytes);
    for (uint64_t line_number = block.first_line; !text.empty() && row < end; ++line_number) {
      const bool is_summary = begins_with_summary(text, block.offset + (text.data() - buffer.data()));
      if (row >= begin && !is_summary &&
          parser_.take_plain_row(text, line_end_, &records[pending * layout_.stride])) {
        ++row;
        if (++pending == batch_rows) flush();
        continue;
      }
      const std::string_view line = take_row(text, line_end_, delimiters_around_quotes());
      const uint64_t first_line =
          std::exchange(line_number, line_number + std::ranges::count(line, line_end_));
      if (!is_row(line) || row++ < begin || is_summary) continue;
      if (text.empty() && buffer[block.bytes - 1] != line_end_) {
        const std::lock_guard lock(mutex_);
        open_line_ = line;
        open_line_number_ = first_line;
      } else if (const auto fault = parser_.parse(line, &records[pending * layout_.stride])) {
        if (!begins_another_scan(line, counts)) parser_.fail(*fault, line, first_line);
      } else if (++pending == batch_rows) {
        flush();
      }
    }
    flush();
    return counts;
  }

  bool begins_with_summary(std::string_view text, uint64_t offset) const {
    const std::optional<SummaryRows>& rows = table_.summary_rows;
    return rows && rows->may_include(text, offset) && rows->include(take_line(text, line_end_), offset);
  }

  bool begins_another_scan(std::string_view line, Counts& counts) const {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (trimmed(line) == table_.header_line) return true;
    const std::optional<uint64_t> count = number_in<uint64_t>(trimmed(line, " \t\r,;\""));
    if (!count || !table_.first_count) return false;
    counts.promised += *count;
    return true;
  }

  /// A last line with no line end may be whole or cut. Only the count of all the others can tell.
  bool read_open_line(const RecordSink& sink) const {
    const auto [found, promised] = total();
    if (promised > found + 1) return false;
    std::vector<char> record(layout_.stride);
    if (const auto fault = parser_.parse(open_line_, record.data(), true)) {
      if (!fault->at_end || found == 0) parser_.fail(*fault, open_line_, open_line_number_);
      return false;
    }
    sink(slots_ - 1, record.data(), 1);
    return true;
  }

  const InputFile& file_;
  const TextTable table_;
  const RecordLayout layout_;
  const RowParser parser_;
  const char line_end_;
  const std::vector<TextBlock> blocks_;
  const uint64_t slots_;
  mutable std::mutex mutex_;
  std::vector<Counts> counts_;
  bool has_read_open_line_ = false;
  std::string open_line_;
  uint64_t open_line_number_ = 0;
};

}  // namespace

std::vector<TextColumn> columns_named(const std::vector<std::string>& names) {
  std::vector<TextColumn> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name});
  return columns;
}

RecordLayout layout_of(const std::vector<TextColumn>& columns) {
  size_t stride = 0;
  std::vector<Field> fields = fields_of(columns, stride);
  RecordLayout layout = layout_by_names(std::move(fields), stride);
  layout.declared_float = std::ranges::all_of(layout.position, [&](const Field& axis) {
    const auto column = std::ranges::find(columns, axis.name, &TextColumn::name);
    return column != columns.end() && column->type == Scalar::kF32;
  });
  return layout;
}

Reading read_text_records(const InputFile& file, const TextTable& table, Progress& progress) {
  const auto reader = std::make_shared<TableReader>(file, table, progress);
  Reading reading = reader->outline();
  reading.give = std::bind_front(&TableReader::give, reader);
  reading.describers.emplace_back([reader](Summary& cloud, bool is_whole) {
    if (is_whole) reader->add_warnings(cloud);
  });
  return reading;
}

}  // namespace pixelrace
