extern "C" {
#include <lzf.h>
}

#include <map>
#include <set>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/degrees.hpp"
#include "app/io/records/format.hpp"
#include "app/io/text/cells.hpp"
#include "app/io/text/header.hpp"
#include "app/io/text/records.hpp"

namespace pixelrace {
namespace {

struct PcdField {
  std::string name;
  Scalar type = Scalar::kF32;
  size_t count = 1;

  size_t bytes() const { return count * size_of(type); }
  /// A field of several values is a descriptor, such as a histogram, and not a scalar to colour by.
  std::string name_of_value(size_t index) const {
    return count == 1 || (index == 0 && axis_named(name)) ? name : "_";
  }
};

struct PcdHeader {
  std::vector<PcdField> fields;
  uint64_t points = 0;
  uint64_t height = 1;
  std::string encoding;
  uint64_t data_offset = 0;
  uint64_t data_line = 0;
  /// Where the sensor stood, if that is not the origin.
  std::optional<glm::dvec3> viewpoint;
};

using Entries = std::map<std::string, std::vector<std::string_view>>;

Scalar parse_type(const InputFile& file, std::string_view type, std::string_view size) {
  using enum Scalar;
  static const std::map<std::string, Scalar> kTypes = {{"i1", kI8},  {"u1", kU8},  {"i2", kI16}, {"u2", kU16},
                                                       {"i4", kI32}, {"u4", kU32}, {"i8", kI64}, {"u8", kU64},
                                                       {"f4", kF32}, {"f8", kF64}};
  const auto found = kTypes.find(lower_case(type).append(size));
  if (found == kTypes.end()) {
    file.fail(
        "header: expected TYPE I or U of SIZE 1, 2, 4 or 8, or F of SIZE 4 or 8; found TYPE {} of SIZE {}",
        excerpt(type), excerpt(size));
  }
  return found->second;
}

std::vector<PcdField> parse_fields(const InputFile& file, Entries& entries) {
  const std::vector<std::string_view>& names = entries[entries.contains("fields") ? "fields" : "columns"];
  const auto values_of = [&](const char* keyword, std::string_view usual) {
    auto values = entries.try_emplace(lower_case(keyword), names.size(), usual).first->second;
    if (values.size() != names.size()) {
      file.fail("header: expected {} values after {}, one for each field; found {}", names.size(), keyword,
                values.size());
    }
    return values;
  };
  const auto sizes = values_of("SIZE", "4");
  const auto types = values_of("TYPE", "F");
  const auto counts = values_of("COUNT", "1");
  std::vector<PcdField> fields;
  size_t stride = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    const uint64_t count = number_in<uint64_t>(counts[i]).value_or(UINT64_MAX);
    if (count == 0) continue;
    fields.push_back({std::string(names[i]), parse_type(file, types[i], sizes[i]), count});
    if (count > kMaxTextBytes || (stride += fields.back().bytes()) > kMaxTextBytes) {
      file.fail("header: expected a COUNT that keeps a point within 1 MiB, found {}", excerpt(counts[i]));
    }
  }
  return fields;
}

/// It only steers the first view, so one that cannot be read is passed over.
std::optional<glm::dvec3> parse_viewpoint(const Entries::mapped_type& words) {
  glm::dvec3 place(0);
  for (int axis = 0; axis < 3 && words.size() == 7; ++axis)
    place[axis] = parse_number(words[axis], '.').value_or(0);
  return std::isnormal(place.x * place.x + place.y * place.y + place.z * place.z) ? std::optional(place)
                                                                                  : std::nullopt;
}

PcdHeader read_header(const InputFile& file) {
  static const std::set<std::string> kKeywords = {"version", "fields", "columns",   "size",   "type", "count",
                                                  "width",   "height", "viewpoint", "points", "data"};
  TextHeader text(file, "DATA");
  Entries entries;
  std::map<std::string, uint64_t> numbers;
  while (!entries.contains("data")) {
    const std::vector<std::string_view> words = text.next_words();
    const std::string keyword = lower_case(words[0]);
    if (keyword.starts_with('#')) continue;
    if (!kKeywords.contains(keyword) || words.size() < 2) {
      text.fail_expecting("a PCD keyword, such as FIELDS, POINTS or DATA, and its values");
    }
    entries[keyword].assign(words.begin() + 1, words.end());
    if (keyword == "width" || keyword == "height" || keyword == "points") {
      const std::optional<uint64_t> number = number_in<uint64_t>(words[1]);
      if (!number) text.fail_expecting("a whole number");
      numbers[keyword] = *number;
    }
  }
  PcdHeader header{.fields = parse_fields(file, entries),
                   .height = numbers.try_emplace("height", 1).first->second,
                   .encoding = lower_case(entries["data"][0]),
                   .data_offset = text.offset(),
                   .data_line = text.next_line(),
                   .viewpoint = parse_viewpoint(entries["viewpoint"])};
  if (header.encoding != "ascii" && header.encoding != "binary" && header.encoding != "binary_compressed") {
    text.fail_expecting("DATA ascii, binary or binary_compressed");
  }
  if (!numbers.contains("points") && !numbers.contains("width"))
    text.fail_expecting("POINTS or WIDTH before DATA");
  const uint64_t cells = std::min(numbers["width"], kMaxPoints + 1) * std::min(header.height, kMaxPoints);
  header.points = numbers.try_emplace("points", cells).first->second;
  return header;
}

RecordLayout binary_layout(const InputFile& file, const std::vector<PcdField>& pcd_fields) {
  std::vector<Field> fields;
  size_t stride = 0;
  for (const PcdField& field : pcd_fields) {
    fields.push_back({field.name_of_value(0), field.type, stride});
    stride += field.bytes();
  }
  RecordLayout layout = layout_by_names(fields, stride);
  if (!layout.has_position())
    file.fail("header: expected the FIELDS x, y and z, found {}", list_names(fields));
  return layout;
}

BigArray<char> decompress(const InputFile& file, uint64_t start, uint32_t packed_bytes,
                          uint32_t plain_bytes) {
  constexpr uint64_t kLzfBestRatio = 88;
  if (packed_bytes > file.bytes_from(start)) {
    file.fail(
        "cut short at byte {}: expected {} compressed bytes, found {}, and part of them makes no whole point",
        file.size(), packed_bytes, file.bytes_from(start));
  }
  if (plain_bytes <= packed_bytes * kLzfBestRatio) {
    BigArray<char> packed(packed_bytes);
    BigArray<char> plain(plain_bytes);
    file.read(start, packed.data(), packed_bytes);
    if (lzf_decompress(packed.data(), packed_bytes, plain.data(), plain_bytes) == plain_bytes) return plain;
  }
  file.fail("byte {}: expected LZF data that unpacks to {} bytes, found damaged data", start, plain_bytes);
}

/// The data holds each field's values together, one field after another.
Reading read_compressed(const InputFile& file, PcdHeader header) {
  std::array<char, 8> sizes{};
  file.read(header.data_offset, sizes.data(), sizes.size());
  const auto packed_bytes = load<uint32_t>(sizes.data());
  const auto plain_bytes = load<uint32_t>(sizes.data() + 4);
  RecordLayout layout = binary_layout(file, header.fields);
  const auto sizes_agree = [&] {
    return header.points <= plain_bytes && header.points * layout.stride == plain_bytes;
  };
  if (!sizes_agree()) {
    // PCL leaves padding out of compressed data.
    std::erase_if(header.fields, [](const PcdField& field) { return field.name == "_"; });
    layout = binary_layout(file, header.fields);
  }
  if (!sizes_agree()) {
    file.fail("byte {}: expected data for {} points of {} bytes, found {} bytes", header.data_offset + 4,
              header.points, layout.stride, plain_bytes);
  }
  const auto plain = std::make_shared<BigArray<char>>(
      decompress(file, header.data_offset + sizes.size(), packed_bytes, plain_bytes));
  const auto gather = [plain, header, stride = layout.stride](uint64_t first, size_t count, char* records) {
    size_t offset = 0;
    for (const PcdField& field : header.fields) {
      const size_t step = field.bytes();
      const char* from = plain->data() + offset * header.points + first * step;
      with_type(field.type, [&, to = records + offset]<class T>(T) {
        for (size_t i = 0; i < count; ++i) std::memcpy(to + i * stride, from + i * step, sizeof(T));
      });
      offset += step;
    }
  };
  return read_in_blocks(layout, header.points, packed_bytes, gather);
}

Reading read_ascii(const InputFile& file, const PcdHeader& header, Progress& progress) {
  TextTable table{.start = header.data_offset, .first_line = header.data_line, .point_rows = header.points};
  table.dialect.decimal_mark = 0;
  for (const PcdField& field : header.fields) {
    for (size_t i = 0; i < field.count; ++i) table.columns.push_back({field.name_of_value(i), field.type});
  }
  return read_text_records(file, table, progress);
}

Reading read_pcd(const InputFile& file, const ReadOptions& /*options*/, Progress& progress) {
  const PcdHeader header = read_header(file);
  const RecordLayout layout = binary_layout(file, header.fields);
  Reading reading = header.encoding == "ascii" ? read_ascii(file, header, progress)
                    : header.encoding == "binary" || header.points == 0
                        ? read_binary_records(file, layout, header.data_offset, header.points)
                        : read_compressed(file, header);
  reading.describe_with([header](Summary& cloud) {
    cloud.format = "PCD, " + header.encoding;
    // A spinning lidar's sweep is organised too, but has points on every side.
    cloud.in_camera_frame =
        header.height > 1 && header.height < header.points && cloud.min.z >= 0 && cloud.max.z > 0;
    if (header.viewpoint) cloud.forward = (cloud.min + cloud.max) / 2.0 - *header.viewpoint;
  });
  recognise_degrees(reading, false);
  return reading;
}

}  // namespace

extern const Format kPcdFormat{
    .name = "PCD", .endings = {".pcd"}, .signatures = {"# .PCD"}, .read = read_pcd};

}  // namespace pixelrace
