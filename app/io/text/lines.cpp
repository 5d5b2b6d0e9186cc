#include "app/io/text/lines.hpp"

#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/text/cells.hpp"

namespace pixelrace {
namespace {

using namespace std::string_view_literals;

/// Where the line that holds byte `from` ends, just past its line end.
std::uint64_t end_of_line(const InputFile& file, std::uint64_t from, char line_end) {
  for (const std::size_t reach : {std::size_t{1024}, kMaxTextBytes + 1}) {
    const std::size_t found = file.read_up_to(from, reach).find(line_end);
    if (found != std::string::npos) return from + found + 1;
    if (file.bytes_from(from) < reach) return file.size();
  }
  file.fail("byte {}: expected lines of at most 1 MiB, found a longer one", from);
}

bool begins_number(char letter) { return (static_cast<unsigned char>(letter - '0') < 10) | (letter == '-'); }

/// The number of lines if each begins with a number, as in most blocks. Written so that it vectorises.
std::optional<std::uint64_t> count_plain_lines(std::string_view text, char line_end) {
  if (text.empty() || text.size() > kMaxTextBytes || !begins_number(text[0])) return std::nullopt;
  constexpr std::size_t kRun = 240;  // Its counts fit a byte.
  std::uint64_t lines = 1;
  for (std::size_t start = 1; start < text.size(); start += kRun) {
    const std::size_t end = std::min(start + kRun, text.size());
    std::uint8_t begun = 0;
    std::uint8_t plain = 0;
    for (std::size_t i = start; i < end; ++i) {
      const bool begins_line = text[i - 1] == line_end;
      begun += begins_line;
      plain += begins_line & begins_number(text[i]);
    }
    if (plain != begun) return std::nullopt;
    lines += begun;
  }
  return lines;
}

/// How far into its row a cell with a line break must end. It bounds what a stray quote can cost.
constexpr std::size_t kQuoteReach = 1 << 16;

/// The next quote that is not doubled.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != std::string_view::npos && text.substr(at, 2) == "\"\"") at = text.find('"', at + 2);
  return at;
}

/// The rows that begin in these bytes. The last may end after them.
TextBlock count_rows(const InputFile& file, char line_end, std::string_view delimiters, std::uint64_t begin,
                     std::uint64_t end, std::vector<char>& buffer) {
  TextBlock block{.offset = begin, .bytes = std::max(begin, end) - begin};
  buffer.resize(block.bytes);
  file.read(begin, buffer.data(), block.bytes);
  std::string_view text(buffer.data(), block.bytes);
  if (!delimiters.empty() && text.find('"') != std::string_view::npos) {
    const std::string ahead = file.read_up_to(begin + block.bytes, kQuoteReach + 2);
    buffer.insert(buffer.end(), ahead.begin(), ahead.end());
    text = {buffer.data(), buffer.size()};
  } else if (const std::optional<std::uint64_t> lines = count_plain_lines(text, line_end)) {
    block.lines = block.rows = *lines;
    return block;
  }
  const auto taken = [&] { return buffer.size() - text.size(); };
  while (taken() < block.bytes) {
    const std::uint64_t start = begin + taken();
    const std::string_view row = take_row(text, line_end, delimiters);
    if (row.size() > kMaxTextBytes)
      file.fail("byte {}: expected lines of at most 1 MiB, found a longer one", start);
    block.rows += is_row(row);
    block.lines += 1 + std::ranges::count(row, line_end);
  }
  if (taken() > block.bytes) block.bytes = end_of_line(file, begin + taken() - 1, line_end) - begin;
  return block;
}

}  // namespace

char line_end_of(std::string_view text) {
  const std::size_t first_return = text.find('\r');
  if (first_return == std::string_view::npos || text.find('\n', first_return) <= first_return + 2)
    return '\n';
  // The last byte is left out: an editor may have added a line feed there.
  text.remove_suffix(1);
  bool is_quoted = false;
  for (const char letter : text) {
    is_quoted ^= letter == '"';
    if (letter == '\n' && !is_quoted) return '\n';
  }
  return '\r';
}

std::string_view take_row(std::string_view& text, char line_end, std::string_view delimiters) {
  const std::string_view all = text;
  std::string_view row = take_line(text, line_end);
  if (delimiters.empty() || row.find('"') == std::string_view::npos || is_comment(row)) return row;
  // Whether the cell stops beside this byte, on the side that `step` leads to.
  const auto is_at_edge = [&](std::size_t at, int step) {
    for (at += step; at < all.size(); at += step) {
      if (all[at] == '\r' || all[at] == '\n' || delimiters.find(all[at]) != std::string_view::npos)
        return true;
      if (all[at] != ' ' || step > 0) return false;
    }
    return true;
  };
  const std::string_view reach = all.substr(0, kQuoteReach + 1);
  for (std::size_t opening = row.find('"'); opening < kQuoteReach; opening = row.find('"', opening + 1)) {
    if (!is_at_edge(opening, -1)) continue;
    const std::size_t closing = closing_quote(reach, opening);
    if (closing >= kQuoteReach || !is_at_edge(closing, 1)) continue;
    if (closing > row.size()) {
      // Two quotes that are each a cell by themselves are ditto marks.
      if (is_at_edge(opening, 1) && is_at_edge(closing, -1) && all[closing - 1] != '\n' &&
          all[closing - 1] != '\r')
        continue;
      row = all.substr(0, all.find(line_end, closing));
      text = all.substr(std::min(row.size() + 1, all.size()));
    }
    opening = closing;
  }
  return row;
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  return (line.starts_with('#') && !begins_with_sheet_error(line)) || line.starts_with("//") ||
         line.starts_with('%');
}

bool is_row(std::string_view line) {
  if (!line.empty() && begins_number(line[0])) return true;
  // DOS programs end a file with 0x1A, and PCL may pad one with zeros.
  return line.find_first_not_of(" \t\r\n,;|\"\x1A\0"sv) != std::string_view::npos && !is_comment(line);
}

std::vector<TextBlock> index_lines(const InputFile& file, std::uint64_t start, std::uint64_t first_line,
                                   char line_end, std::string_view delimiters, Progress& progress) {
  std::vector<TextBlock> blocks(blocks_for(file.bytes_from(start), kBlockBytes));
  const auto boundary = [&](std::size_t block) {
    if (block == blocks.size()) return file.size();
    return block == 0 ? start : end_of_line(file, start + block * kBlockBytes - 1, line_end);
  };

  for_each_block(blocks.size(), [&](std::size_t index, std::vector<char>& buffer) {
    progress.advance(0);
    const std::uint64_t begin = boundary(index);
    blocks[index] = count_rows(file, line_end, delimiters, begin, boundary(index + 1), buffer);
  });
  std::vector<char> buffer;
  std::uint64_t first_row = 0, offset = start;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    progress.check();
    // Only the block before can tell that this one began within a quoted cell.
    if (blocks[i].offset != offset)
      blocks[i] = count_rows(file, line_end, delimiters, offset, boundary(i + 1), buffer);
    blocks[i].first_line = first_line;
    blocks[i].first_row = first_row;
    first_line += blocks[i].lines;
    first_row += blocks[i].rows;
    offset += blocks[i].bytes;
  }
  return blocks;
}

}  // namespace pixelrace
