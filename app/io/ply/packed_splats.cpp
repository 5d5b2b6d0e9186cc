#include "app/io/ply/packed_splats.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "app/io/records/binary.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kSplatsInAChunk = 256;

/// As an uncompressed file has it. Any higher harmonics follow the colour.
struct UnpackedSplat {
  std::array<float, 3> position, colour;
  struct Shape {
    float opacity;
    std::array<float, 3> scale;
    std::array<float, 4> rotation;
  } shape;
};

/// Two bits say which part of the unit quaternion is the largest, and the other parts have ten each.
std::array<float, 4> unpack_rotation(uint32_t bits) {
  std::array<float, 4> parts{};
  double squares = 0;
  for (uint32_t i = 0; i < 3; ++i) {
    const double part = ((bits >> (20 - 10 * i) & 1023) / 1023.0 - 0.5) * std::numbers::sqrt2;
    parts[i < bits >> 30 ? i : i + 1] = static_cast<float>(part);
    squares += part * part;
  }
  parts[bits >> 30] = static_cast<float>(std::sqrt(std::max(0.0, 1 - squares)));
  return parts;
}

/// Where a chunk has the ends of three ranges.
struct ChunkRanges {
  std::array<size_t, 3> low, high;

  float at(const char* chunk, int index, double share) const {
    return static_cast<float>(
        std::lerp(double{load<float>(chunk + low[index])}, load<float>(chunk + high[index]), share));
  }

  /// Unpacks three values of 11, 10 and 11 bits.
  std::array<float, 3> unpack(const char* chunk, uint32_t bits) const {
    return {at(chunk, 0, (bits >> 21) / 2047.0), at(chunk, 1, (bits >> 11 & 1023) / 1023.0),
            at(chunk, 2, (bits & 2047) / 2047.0)};
  }
};

class SplatUnpacker {
 public:
  SplatUnpacker(const InputFile& file, const FixedElement& chunks, const FixedElement& splats,
                const FixedElement& harmonics)
      : file_(file),
        chunks_(chunks),
        splats_(splats),
        harmonics_(harmonics),
        position_(offset_of(splats, "packed_position")),
        rotation_(offset_of(splats, "packed_rotation")),
        scale_(offset_of(splats, "packed_scale")),
        colour_(offset_of(splats, "packed_color")),
        positions_(ranges_of("", "xyz")),
        scales_(ranges_of("scale_", "xyz")) {
    // Older files have colours from 0 to 1 throughout.
    if (std::ranges::count(chunks.fields, "min_r", &Field::name) > 0) colours_ = ranges_of("", "rgb");
  }

  void operator()(uint64_t first, size_t count, char* records) const {
    const uint64_t first_chunk = first / kSplatsInAChunk;
    const std::vector<char> chunks =
        read(chunks_, first_chunk, blocks_for(first + count, kSplatsInAChunk) - first_chunk);
    const std::vector<char> splats = read(splats_, first, count);
    const std::vector<char> harmonics = read(harmonics_, first, count);
    for (size_t i = 0; i < count; ++i) {
      const char* chunk = &chunks[((first + i) / kSplatsInAChunk - first_chunk) * chunks_.stride];
      const UnpackedSplat splat = unpack(chunk, &splats[i * splats_.stride]);
      const auto append = [&records](auto value) {
        store(std::exchange(records, records + sizeof value), value);
      };
      append(splat.position);
      append(splat.colour);
      // Each byte spans -4 to 4.
      for (size_t at = i * harmonics_.stride; at < (i + 1) * harmonics_.stride; ++at)
        append(static_cast<float>(load<uint8_t>(&harmonics[at])) * 8 / 255 - 4);
      append(splat.shape);
    }
  }

 private:
  size_t offset_of(const FixedElement& element, const std::string& name) const {
    const auto field = std::ranges::find(element.fields, name, &Field::name);
    if (field == element.fields.end() || size_of(field->type) != 4 ||
        is_floating(field->type) == name.starts_with("packed"))
      file_.fail("header: expected compressed splats to have the 32-bit property {}, found {}", name,
                 list_names(element.fields));
    return field->offset;
  }

  ChunkRanges ranges_of(const std::string& prefix, const char* letters) const {
    ChunkRanges ranges{};
    for (int i = 0; i < 3; ++i) {
      ranges.low[i] = offset_of(chunks_, "min_" + prefix + letters[i]);
      ranges.high[i] = offset_of(chunks_, "max_" + prefix + letters[i]);
    }
    return ranges;
  }

  std::vector<char> read(const FixedElement& element, uint64_t first, size_t count) const {
    std::vector<char> bytes(count * element.stride);
    file_.read(element.start + first * element.stride, bytes.data(), bytes.size());
    return bytes;
  }

  UnpackedSplat unpack(const char* chunk, const char* splat) const {
    const auto rgba = load<uint32_t>(splat + colour_);
    const auto channel = [&](int index) {
      const double share = (rgba >> (24 - 8 * index) & 255) / 255.0;
      return narrowed(((colours_ ? colours_->at(chunk, index, share) : share) - 0.5) / kFirstHarmonic);
    };
    // As its logit, which is what uncompressed files hold.
    const float alpha = std::clamp(static_cast<float>(rgba & 255), 0.5F, 254.5F);
    return {positions_.unpack(chunk, load<uint32_t>(splat + position_)),
            {channel(0), channel(1), channel(2)},
            {std::log(alpha / (255 - alpha)), scales_.unpack(chunk, load<uint32_t>(splat + scale_)),
             unpack_rotation(load<uint32_t>(splat + rotation_))}};
  }

  const InputFile& file_;
  FixedElement chunks_, splats_, harmonics_;
  size_t position_, rotation_, scale_, colour_;
  ChunkRanges positions_, scales_;
  std::optional<ChunkRanges> colours_;
};

}  // namespace

Reading read_packed_splats(const InputFile& file, const FixedElement& chunks, const FixedElement& splats,
                           FixedElement harmonics) {
  // They come last, so a file that is cut short may have all its splats without them.
  const bool lacks_harmonics =
      harmonics.stride > 0 && file.bytes_from(harmonics.start) / harmonics.stride < splats.count;
  if (lacks_harmonics) harmonics = {};
  const SplatUnpacker unpacker(file, chunks, splats, harmonics);
  const uint64_t whole = std::min(splats.count, file.bytes_from(splats.start) / splats.stride);
  if (chunks.count < blocks_for(whole, kSplatsInAChunk))
    file.fail("header: expected a chunk for each 256 compressed splats, found {} for {}", chunks.count,
              splats.count);
  std::vector<Field> fields;
  const auto add = [&](const std::string& name) {
    fields.push_back({name, Scalar::kF32, fields.size() * sizeof(float)});
  };
  for (const char* name : {"x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2"}) add(name);
  for (size_t i = 0; i < harmonics.stride; ++i) add(fmt::format("f_rest_{}", i));
  for (const char* name : {"opacity", "scale_0", "scale_1", "scale_2", "rot_0", "rot_1", "rot_2", "rot_3"})
    add(name);
  Reading reading = read_in_blocks(layout_by_names(fields, fields.size() * sizeof(float)), whole,
                                   whole * splats.stride, unpacker);
  reading.fetch = unpacker;
  if (whole < splats.count) {
    reading.warn_of_missing_points(file.cut_short(whole, splats.count));
  } else if (lacks_harmonics) {
    reading.warn_of_missing_points(
        file.message("the file is cut short within the splats' higher harmonics."));
  }
  return reading;
}

}  // namespace pixelrace
