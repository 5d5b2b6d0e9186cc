#include <algorithm>
#include <utility>

#include "app/io/crs/encodings.hpp"
#include "app/io/files/blocks.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/ply/packed_splats.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/degrees.hpp"
#include "app/io/records/format.hpp"
#include "app/io/text/header.hpp"
#include "app/io/text/records.hpp"

namespace pixelrace {
namespace {

struct Property {
  std::string name;
  Scalar type = Scalar::kF32;
  /// For a list, the type of its length.
  std::optional<Scalar> length_type;
};

struct Element {
  std::string name;
  uint64_t count = 0;
  std::vector<Property> properties;

  bool has_lists() const {
    return std::ranges::any_of(properties,
                               [](const Property& property) { return property.length_type.has_value(); });
  }
  /// The properties that are not lists, packed side by side.
  std::vector<Field> fields() const {
    std::vector<Field> packed;
    size_t offset = 0;
    for (const Property& property : properties) {
      if (property.length_type) continue;
      packed.push_back({property.name, property.type, offset});
      offset += size_of(property.type);
    }
    return packed;
  }
  size_t stride() const {
    size_t bytes = 0;
    for (const Property& property : properties) bytes += property.length_type ? 0 : size_of(property.type);
    return bytes;
  }
};

enum class Encoding : uint8_t { kText, kLittleEndian, kBigEndian };

struct PlyHeader {
  Encoding encoding = Encoding::kText;
  std::vector<Element> before_vertices;
  Element vertices;
  uint64_t data_offset = 0;
  uint64_t data_line = 0;
  /// The words of all its remarks, in lower case, each followed by a space.
  std::string remarks;
  /// The first element after the vertices that is not empty, if there is one.
  Element after_vertices;
};

Scalar parse_type(const TextHeader& text, std::string_view word) {
  const std::optional<Scalar> type = scalar_named(word);
  if (!type) text.fail_expecting("a property type such as float, double, uchar or int");
  return *type;
}

Property parse_property(const TextHeader& text, const std::vector<std::string_view>& words) {
  const bool is_list = words.size() > 1 && lower_case(words[1]) == "list";
  const size_t name_at = is_list ? 4 : 2;
  if (words.size() <= name_at)
    text.fail_expecting("\"property TYPE NAME\" or \"property list TYPE TYPE NAME\"");
  Property property{std::string(words[name_at]), parse_type(text, words[name_at - 1])};
  for (size_t i = name_at + 1; i < words.size(); ++i) property.name.append(" ").append(words[i]);
  if (is_list) property.length_type = parse_type(text, words[2]);
  return property;
}

Encoding parse_encoding(const TextHeader& text, const std::vector<std::string_view>& words) {
  const std::string name = words.size() > 1 ? lower_case(words[1]) : "";
  if (name == "ascii") return Encoding::kText;
  if (name == "binary_little_endian") return Encoding::kLittleEndian;
  if (name == "binary_big_endian") return Encoding::kBigEndian;
  text.fail_expecting("the format ascii, binary_little_endian or binary_big_endian");
}

PlyHeader read_header(const InputFile& file) {
  TextHeader text(file, "end_header");
  if (lower_case(text.next_words()[0]) != "ply") text.fail_expecting("\"ply\"");
  std::optional<Encoding> encoding;
  std::vector<Element> elements;
  std::string remarks;
  while (true) {
    const std::vector<std::string_view> words = text.next_words();
    const std::string keyword = lower_case(words[0]);
    if (keyword == "end_header") break;
    if (keyword == "format") {
      encoding = parse_encoding(text, words);
    } else if (keyword == "element") {
      const std::optional<uint64_t> count = words.size() == 3 ? number_in<uint64_t>(words[2]) : std::nullopt;
      if (!count) text.fail_expecting("\"element NAME COUNT\"");
      elements.push_back({lower_case(words[1]), *count});
    } else if (keyword == "property") {
      if (elements.empty()) text.fail_expecting("an element before its properties");
      elements.back().properties.push_back(parse_property(text, words));
    } else if (!keyword.starts_with("comment") && keyword != "obj_info" && keyword != "created" &&
               keyword[0] != '#') {
      // Blender once wrote its "Created by" line without the keyword.
      text.fail_expecting("format, element, property, comment or end_header");
    } else {
      for (const std::string_view word : words) remarks.append(lower_case(word)).push_back(' ');
    }
  }
  if (!encoding) text.fail_expecting("a format line");
  const auto vertices = std::ranges::find(elements, "vertex", &Element::name);
  if (vertices == elements.end()) text.fail_expecting("a vertex element");
  const auto next = std::ranges::find_if(vertices + 1, elements.end(), &Element::count);
  return {*encoding,
          {elements.begin(), vertices},
          *vertices,
          text.offset(),
          text.next_line(),
          remarks,
          next == elements.end() ? Element() : *next};
}

/// Scalars that lie side by side, and the list that follows them, if one does.
struct Run {
  size_t scalar_bytes = 0;
  const Property* list = nullptr;
  Scalar length_type = Scalar::kU8;
  size_t length_bytes = 0;
  size_t item_bytes = 0;
};

std::vector<Run> runs_of(const Element& element) {
  std::vector<Run> runs;
  for (const Property& property : element.properties) {
    if (runs.empty() || runs.back().list != nullptr) runs.emplace_back();
    Run& run = runs.back();
    if (const std::optional<Scalar> length_type = property.length_type) {
      run = {run.scalar_bytes, &property, *length_type, size_of(*length_type), size_of(property.type)};
    } else {
      run.scalar_bytes += size_of(property.type);
    }
  }
  return runs;
}

/// Steps through records whose lists make their sizes differ, which only one thread can do.
class RecordWalker {
 public:
  RecordWalker(const InputFile& file, const PlyHeader& header, Progress& progress)
      : file_(file),
        progress_(progress),
        swap_(header.encoding == Encoding::kBigEndian),
        offset_(header.data_offset) {}

  uint64_t offset() const { return offset_; }
  /// It works only before anything has been read.
  void seek(uint64_t offset) { offset_ = offset; }

  /// Packs the next record's scalars into `record`, in the file's byte order. False if the file ends first.
  bool read(const std::vector<Run>& runs, char* record) {
    for (const Run& run : runs) {
      const char* bytes = take(run.scalar_bytes + run.length_bytes);
      if (bytes == nullptr) return false;
      record = std::copy_n(bytes, run.scalar_bytes, record);
      if (run.list == nullptr) break;
      // A length of 32 bits times a size of 8 cannot overflow.
      offset_ += list_length(run, bytes + run.scalar_bytes) * run.item_bytes;
    }
    return offset_ <= file_.size();
  }

  bool skip(const Element& element) {
    const size_t stride = element.stride();
    if (!element.has_lists()) {
      if (stride != 0 && element.count > file_.bytes_from(offset_) / stride) return false;
      offset_ += element.count * stride;
      return true;
    }
    const std::vector<Run> runs = runs_of(element);
    std::vector<char> record(stride);
    for (uint64_t i = 0; i < element.count; ++i) {
      if (!read(runs, record.data())) return false;
    }
    return true;
  }

 private:
  /// Null if the file ends first.
  const char* take(size_t size) {
    if (offset_ + size > window_offset_ + window_.size()) {
      window_offset_ = offset_;
      window_ = file_.read_up_to(offset_, std::max(size, kBlockBytes));
      progress_.advance(window_.size());
      if (window_.size() < size) return nullptr;
    }
    return &window_[std::exchange(offset_, offset_ + size) - window_offset_];
  }

  uint64_t list_length(const Run& run, const char* bytes) const {
    if (run.length_type == Scalar::kU8) return load<uint8_t>(bytes);
    std::array<char, 8> swapped{};
    if (swap_) std::reverse_copy(bytes, bytes + std::min(run.length_bytes, swapped.size()), swapped.data());
    const double length = load_as_double(run.length_type, swap_ ? swapped.data() : bytes);
    if (!(length >= 0 && length <= UINT32_MAX)) {
      file_.fail("byte {}: expected the length of the list {}, found {}", offset_ - run.length_bytes,
                 excerpt(run.list->name), length);
    }
    return static_cast<uint64_t>(length);
  }

  const InputFile& file_;
  Progress& progress_;
  bool swap_;
  uint64_t offset_;
  std::string window_;
  uint64_t window_offset_ = 0;
};

/// Such records differ in length, so a first walk notes where each block of them begins.
Reading read_vertices_with_lists(const InputFile& file, const PlyHeader& ply, const RecordLayout& layout,
                                 const std::vector<Field>& big_endian, RecordWalker& walker) {
  const auto header = std::make_shared<PlyHeader>(ply);
  const std::vector<Run> runs = runs_of(header->vertices);
  const size_t stride = layout.stride, per_block = std::max<size_t>(1, kBlockBytes / stride);
  Reading reading{layout};
  std::vector<uint64_t> offsets;
  for (std::vector<char> record(stride); reading.slots < ply.vertices.count; ++reading.slots) {
    if (reading.slots % per_block == 0) {
      reading.block_starts.push_back(reading.slots);
      offsets.push_back(walker.offset());
    }
    if (!walker.read(runs, record.data())) break;
  }
  reading.give = [=, &file, found = reading.slots](uint64_t first, uint64_t end, const RecordSink& sink,
                                                   Progress& progress) {
    for_each_block(blocks_for(end, per_block) - first / per_block,
                   [&](size_t block, std::vector<char>& records) {
                     progress.check();
                     block += first / per_block;
                     const size_t count = std::min<uint64_t>(per_block, found - block * per_block);
                     records.resize(count * stride);
                     Progress counted_already;
                     RecordWalker again(file, *header, counted_already);
                     again.seek(offsets[block]);
                     for (size_t i = 0; i < count; ++i) again.read(runs, &records[i * stride]);
                     reverse_bytes(big_endian, {records.data(), count, stride});
                     sink(block * per_block, records.data(), count);
                   });
  };
  if (reading.slots < ply.vertices.count)
    reading.warn_of_missing_points(file.cut_short(reading.slots, ply.vertices.count));
  return reading;
}

void skip_before_vertices(const InputFile& file, const Element& element, RecordWalker& walker) {
  if (walker.skip(element)) return;
  file.fail(
      "cut short at byte {}: expected vertices, found the end of the file among the {} records before them",
      file.size(), excerpt(element.name));
}

Reading read_binary(const InputFile& file, const PlyHeader& header, const RecordLayout& layout,
                    Progress& progress) {
  RecordWalker walker(file, header, progress);
  for (const Element& element : header.before_vertices) skip_before_vertices(file, element, walker);
  const std::vector<Field> big_endian =
      header.encoding == Encoding::kBigEndian ? header.vertices.fields() : std::vector<Field>();
  if (header.vertices.has_lists()) return read_vertices_with_lists(file, header, layout, big_endian, walker);
  return read_binary_records(file, layout, walker.offset(), header.vertices.count, big_endian);
}

Reading read_ascii(const InputFile& file, const PlyHeader& header, Progress& progress) {
  TextTable table{.start = header.data_offset,
                  .first_line = header.data_line,
                  .point_rows = header.vertices.count,
                  .has_later_rows = header.after_vertices.count > 0};
  // Writers that follow the user's locale print decimal commas.
  table.dialect.decimal_mark = 0;
  for (const Element& element : header.before_vertices) {
    if (!element.properties.empty()) table.skipped_rows += std::min(element.count, file.size());
  }
  for (const Property& property : header.vertices.properties) {
    table.columns.push_back({property.name, property.type, property.length_type.has_value()});
  }
  return read_text_records(file, table, progress);
}

Reading read_compressed(const InputFile& file, const PlyHeader& header, Progress& progress) {
  RecordWalker walker(file, header, progress);
  const auto here = [&](const Element& element) {
    if (header.encoding != Encoding::kLittleEndian || element.has_lists())
      file.fail("header: expected compressed splats to be binary_little_endian, with no lists");
    return FixedElement{walker.offset(), element.count, element.stride(), element.fields()};
  };
  FixedElement chunks;
  for (const Element& element : header.before_vertices) {
    if (element.name == "chunk") chunks = here(element);
    skip_before_vertices(file, element, walker);
  }
  const FixedElement splats = here(header.vertices);
  FixedElement harmonics;
  if (const Element& next = header.after_vertices;
      next.name == "sh" && next.stride() == next.properties.size()) {
    harmonics = here(next);
    harmonics.start = walker.skip(header.vertices) ? walker.offset() : file.size();
  }
  return read_packed_splats(file, chunks, splats, harmonics);
}

/// The up axis in a remark such as "Vertical Axis: z" or "up axis = -Y".
std::optional<glm::dvec3> named_up(std::string_view remarks) {
  for (const std::string_view label : {"vertical axis", "vertical_axis", " up axis", " up_axis"}) {
    const size_t at = remarks.find(label);
    if (at == std::string_view::npos) continue;
    std::string_view name = trimmed(remarks.substr(at + label.size()), " :=+");
    name = name.substr(0, name.find(' '));
    // Brush writes this of splats whose y points down.
    if (name == "y" && remarks.find(" brush ") != std::string_view::npos) return glm::dvec3(0, -1, 0);
    const bool is_negative = name.starts_with('-');
    if (name.size() != 1U + is_negative || name.back() < 'x' || name.back() > 'z') continue;
    glm::dvec3 up(0);
    up[name.back() - 'x'] = is_negative ? -1 : 1;
    return up;
  }
  return std::nullopt;
}

Reading read_ply(const InputFile& file, const ReadOptions& /*options*/, Progress& progress) {
  const PlyHeader header = read_header(file);
  const std::vector<Field> fields = header.vertices.fields();
  const RecordLayout layout = layout_by_names(fields, header.vertices.stride());
  const bool is_compressed =
      !layout.has_position() && std::ranges::count(fields, "packed_position", &Field::name) > 0;
  if (!layout.has_position() && !is_compressed)
    file.fail("header: expected the vertex properties x, y and z, found {}", list_names(fields));
  const bool is_text = header.encoding == Encoding::kText;
  Reading reading = is_compressed ? read_compressed(file, header, progress)
                    : is_text     ? read_ascii(file, header, progress)
                                  : read_binary(file, header, layout, progress);
  reading.describe_with([=, encoding = header.encoding, remarks = header.remarks,
                         coding = layout.colour_coding](Summary& cloud) {
    cloud.format = is_text                            ? "PLY, text"
                   : encoding == Encoding::kBigEndian ? "PLY, binary big-endian"
                                                      : "PLY, binary little-endian";
    cloud.up = named_up(remarks);
    if (is_compressed || coding == ColourCoding::kHarmonic) {
      cloud.format += is_compressed ? ", compressed Gaussian splats" : ", Gaussian splats";
      cloud.up = cloud.up.value_or(glm::dvec3(0, -1, 0));
    } else if (!cloud.up && remarks.find("realsense") != std::string::npos) {
      cloud.up = glm::dvec3(0, 1, 0);
      cloud.forward = glm::dvec3(0, 0, -1);
    }
  });
  const std::string text = file.read_up_to(0, header.data_offset);
  const StatedSystem system = system_in_comments(text);
  reading.gps_time = gps_time_in_comments(text);
  reading.layout.geographic = system.geographic.value_or(reading.layout.geographic);
  reading.describe_with([system](Summary& cloud) { cloud.crs = system; });
  if (!system.geographic) recognise_degrees(reading, false);
  return reading;
}

}  // namespace

extern const Format kPlyFormat{
    .name = "PLY", .endings = {".ply"}, .signatures = {"ply\n", "ply\r"}, .read = read_ply};

}  // namespace pixelrace
