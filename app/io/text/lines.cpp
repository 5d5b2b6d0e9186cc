#include "app/io/text/lines.hpp"

#include "app/io/files/blocks.hpp"
#include "app/io/files/input_file.hpp"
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

}  // namespace

char line_end_of(std::string_view text) {
  // The last byte is left out: an editor may have added a line feed there.
  const std::size_t first_return = text.find('\r');
  const std::size_t first_feed = text.find('\n');
  return first_return < first_feed - 2 && first_feed >= text.size() - 1 && first_feed > 1 ? '\r' : '\n';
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
                                   char line_end, Progress& progress) {
  std::vector<TextBlock> blocks(blocks_for(file.bytes_from(start), kBlockBytes));
  std::vector<std::uint64_t> line_counts(blocks.size());
  const auto boundary = [&](std::size_t block) {
    if (block == blocks.size()) return file.size();
    return block == 0 ? start : end_of_line(file, start + block * kBlockBytes - 1, line_end);
  };
  for_each_block(blocks.size(), [&](std::size_t index, std::vector<char>& buffer) {
    progress.advance(0);
    TextBlock block{.offset = boundary(index)};
    block.bytes = boundary(index + 1) - block.offset;
    buffer.resize(block.bytes);
    file.read(block.offset, buffer.data(), block.bytes);
    std::string_view text(buffer.data(), block.bytes);
    std::uint64_t lines = block.rows = count_plain_lines(text, line_end).value_or(0);
    if (lines > 0) text = {};
    for (; !text.empty(); ++lines) {
      const std::string_view line = take_line(text, line_end);
      if (line.size() > kMaxTextBytes) {
        file.fail("byte {}: expected lines of at most 1 MiB, found a longer one",
                  block.offset + (line.data() - buffer.data()));
      }
      block.rows += is_row(line);
    }
    blocks[index] = block;
    line_counts[index] = lines;
  });
  std::uint64_t first_row = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].first_line = first_line;
    blocks[i].first_row = first_row;
    first_line += line_counts[i];
    first_row += blocks[i].rows;
  }
  return blocks;
}

}  // namespace pixelrace
