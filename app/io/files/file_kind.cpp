#include "app/io/files/file_kind.hpp"

#include "app/io/files/input_file.hpp"
#include "app/io/files/json.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

std::optional<FileKind> kind_of_npy(const std::string& start) {
  constexpr size_t kHeaderAt = 10;
  std::array<char, 4> type{};
  unsigned long rows = 0, columns = 0;
  char end = 0;
  if (start.size() <= kHeaderAt ||
      std::sscanf(&start[kHeaderAt], "{'descr': '%3s', 'fortran_order': False, 'shape': (%lu, %lu%c",
                  type.data(), &rows, &columns, &end) != 4)
    return std::nullopt;
  // People keep points as an array of (N, 3), or with a few more columns.
  constexpr unsigned long kMostColumnsOfPoints = 16;
  const bool may_be_points = columns <= kMostColumnsOfPoints && rows > columns;
  if (end != ')' || may_be_points) return std::nullopt;
  if (type.data() == std::string_view("<f4")) return kNpyDepthKind;
  return type.data() == std::string_view("<i8") ? std::optional(kIndexKind) : std::nullopt;
}

/// A cell that was typed beyond the last column makes it another table, even with no heading over it.
std::optional<FileKind> kind_of_table(std::string_view text) {
  const std::string_view header = text.substr(0, text.find('\n'));
  if (header.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_,") != header.npos) return std::nullopt;
  const auto commas = std::ranges::count(header, ',');
  std::ptrdiff_t found = 0;
  bool is_quoted = false;
  for (const char letter : text) {
    if (letter == '"') is_quoted = !is_quoted;
    if (!is_quoted && letter == ',' && ++found > commas) return std::nullopt;
    if (!is_quoted && letter == '\n') found = 0;
  }
  return commas > 0 ? std::optional(table_kind(header)) : std::nullopt;
}

std::optional<FileKind> kind_of_text(const InputFile& file) {
  const std::string text = file.read_text(kMaxSceneBytes);
  if (!trimmed(text, " \t\r\n").starts_with('{')) return kind_of_table(with_plain_line_ends(text));
  const Json json = parse_json(text, file.path().string()), format = json.value("format", Json());
  if (json.contains(Json::json_pointer("/runs/0/tool/driver/name")) &&
      json["runs"][0]["tool"]["driver"]["name"] == "Pixelrace")
    return kSarifKind;
  return format.is_string() ? std::optional(json_kind(format.get<std::string>())) : std::nullopt;
}

}  // namespace

FileKind json_kind(std::string_view format) { return {fmt::format("a {} file", format)}; }

FileKind table_kind(std::string_view header) {
  return {fmt::format("a table of just the columns {}", header.substr(0, header.find('\n')))};
}

std::optional<FileKind> kind_of_file(const fs::path& path) try {
  const InputFile file(path);
  const std::string start = file.read_up_to(0, 128);
  constexpr size_t kPngBitDepthAt = 24;
  if (start.starts_with("\x89PNG") && start.size() > kPngBitDepthAt + 1) {
    const bool is_grey16 = start[kPngBitDepthAt] == 16 && start[kPngBitDepthAt + 1] == 0;
    return is_grey16 ? kPngDepthKind : kPictureKind;
  }
  if (start.starts_with("\x93NUMPY")) return kind_of_npy(start);
  if (start.starts_with("P1\n")) return kBitmapKind;
  if (start.starts_with("Pf\n")) return kPfmDepthKind;
  if (start.starts_with(kHandoutStart)) return kHandoutKind;
  return kind_of_text(file);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace pixelrace
