// ASTM E57: the scans of a laser scanner, each with its pose.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "app/io/crs/encodings.hpp"
#include "app/io/e57/packets.hpp"
#include "app/io/e57/scan.hpp"
#include "app/io/files/blocks.hpp"
#include "app/io/records/format.hpp"
#include "app/io/records/layout.hpp"

namespace pixelrace {
namespace e57 {
namespace {

/// The smallest that holds all of the stream's values, each plus `shift`.
Scalar type_for(const Stream& stream, double shift = 0) {
  using enum Scalar;
  if (stream.kind == Stream::Kind::kFloat) return stream.bits == 32 ? kF32 : kF64;
  if (stream.scale != 1 || stream.offset != 0 || (stream.bits > 0 && !stream.limits)) return kF64;
  const auto [low, high] = stream.limits.value_or(Limits{double(stream.minimum), double(stream.minimum)});
  for (const Scalar type : {kU8, kI8, kU16, kI16, kU32, kI32}) {
    const auto fits = [&, low = low, high = high]<class T>(T) {
      return low + shift >= double(std::numeric_limits<T>::lowest()) &&
             high + shift <= double(std::numeric_limits<T>::max());
    };
    if (with_type(type, fits)) return type;
  }
  return kF64;
}

std::string without_prefix(const std::string& name) { return name.substr(name.find(':') + 1); }

template <class Change>
void change_vectors(std::vector<std::vector<double>>& columns, const std::array<size_t, 3>& sources,
                    size_t count, Change change) {
  double *x = columns[sources[0]].data(), *y = columns[sources[1]].data(), *z = columns[sources[2]].data();
  for (size_t i = 0; i < count; ++i) {
    const glm::dvec3 changed = change(glm::dvec3(x[i], y[i], z[i]));
    x[i] = changed.x;
    y[i] = changed.y;
    z[i] = changed.z;
  }
}

glm::dvec3 from_spherical(const glm::dvec3& spherical) {
  const double range = spherical.x, azimuth = spherical.y, elevation = spherical.z;
  const double level = range * std::cos(elevation);
  return {level * std::cos(azimuth), level * std::sin(azimuth), range * std::sin(elevation)};
}

using Triple = std::array<size_t, 3>;

/// The streams of numbers that have no role yet.
class Unclaimed {
 public:
  explicit Unclaimed(const Scan& scan) : streams_(scan.streams) {
    for (size_t i = 0; i < streams_.size(); ++i) {
      if (streams_[i].kind != Stream::Kind::kString) rest_.push_back(i);
    }
  }

  std::optional<size_t> claim(std::string_view name) {
    const auto found = find(name);
    if (found == rest_.end()) return std::nullopt;
    const size_t stream = *found;
    rest_.erase(found);
    return stream;
  }

  /// All three or none.
  std::optional<Triple> claim(std::string_view first, std::string_view second, std::string_view third) {
    if (find(first) == rest_.end() || find(second) == rest_.end() || find(third) == rest_.end())
      return std::nullopt;
    return Triple{*claim(first), *claim(second), *claim(third)};
  }

  const std::vector<size_t>& rest() const { return rest_; }

 private:
  /// A file chooses its extensions' prefixes, so a name that begins with a colon matches any.
  std::vector<size_t>::iterator find(std::string_view name) {
    return std::ranges::find_if(rest_, [&](size_t i) {
      return name.starts_with(':') ? streams_[i].name.ends_with(name) : streams_[i].name == name;
    });
  }

  const std::vector<Stream>& streams_;
  std::vector<size_t> rest_;
};

/// Gives a scan's fields their meaning: it turns the streams' values into records in the file's frame.
class PointMaker {
 public:
  /// Fails if the scan has points but no coordinates.
  PointMaker(const InputFile& file, const Scan& scan)
      : rotation_(scan.rotation),
        translation_(scan.translation),
        is_moved_(rotation_ != glm::dmat3(1) || translation_ != glm::dvec3(0)) {
    if (scan.records == 0) {
      layout_ = layout_by_names({{"x"}, {"y"}, {"z"}}, sizeof(double));
      return;
    }
    Unclaimed unclaimed(scan);
    add_position(file, scan, unclaimed);
    add_colour(scan, unclaimed);
    add_attributes(scan, unclaimed);
  }

  const RecordLayout& layout() const { return layout_; }

  /// The streams that it needs, in rising order.
  std::vector<size_t> sources() const {
    std::set<size_t> sources;
    for (const Output& output : outputs_)
      sources.insert({output.source, output.invalid.value_or(output.source)});
    return {sources.begin(), sources.end()};
  }

  /// `columns` has a place for each of the scan's streams, with `count` values for each source. It changes
  /// them.
  void make(std::vector<std::vector<double>>& columns, size_t count, char* records) const {
    if (is_spherical_) change_vectors(columns, *position_, count, from_spherical);
    if (is_moved_) {
      change_vectors(
          columns, *position_, count,
          [turn = rotation_, shift = translation_](const glm::dvec3& at) { return turn * at + shift; });
      if (normal_)
        change_vectors(columns, *normal_, count,
                       [turn = rotation_](const glm::dvec3& way) { return turn * way; });
    }
    for (const Output& output : outputs_) {
      const double* values = columns[output.source].data();
      const double* invalid = output.invalid ? columns[*output.invalid].data() : nullptr;
      with_type(output.type, [=, stride = layout_.stride]<class T>(T) {
        for (size_t i = 0; i < count; ++i) {
          double value = (values[i] - output.low) * output.factor + output.shift;
          if (invalid != nullptr && invalid[i] != 0) value = output.if_invalid;
          if constexpr (std::is_integral_v<T>) {
            constexpr double kLow = std::numeric_limits<T>::lowest(),
                             kHigh = double(std::numeric_limits<T>::max());
            value = value > kLow ? std::min(value, kHigh) : kLow;
          }
          store(records + i * stride + output.offset, static_cast<T>(value));
        }
      });
    }
  }

 private:
  /// A field of the records is (its source - low) * factor + shift.
  struct Output {
    size_t source = 0;
    Scalar type = Scalar::kF32;
    /// A stream that is not 0 where the source means nothing.
    std::optional<size_t> invalid;
    double if_invalid = NAN;
    double low = 0, factor = 1, shift = 0;
    size_t offset = 0;
  };

  Field add(const std::string& name, Output output) {
    output.offset = layout_.stride;
    layout_.stride += size_of(output.type);
    outputs_.push_back(output);
    return {name, output.type, output.offset};
  }

  void add_position(const InputFile& file, const Scan& scan, Unclaimed& unclaimed) {
    const auto cartesian = unclaimed.claim("cartesianX", "cartesianY", "cartesianZ");
    const auto spherical = unclaimed.claim("sphericalRange", "sphericalAzimuth", "sphericalElevation");
    const auto cartesian_state = unclaimed.claim("cartesianInvalidState");
    const auto spherical_state = unclaimed.claim("sphericalInvalidState");
    is_spherical_ = !cartesian;
    position_ = cartesian ? cartesian : spherical;
    if (!position_) {
      std::vector<Field> found;
      found.reserve(scan.streams.size());
      for (const Stream& stream : scan.streams) found.push_back({stream.name});
      file.fail("expected cartesian or spherical coordinates in a scan, found {}", list_names(found));
    }
    const auto is_single = [&](size_t stream) { return type_for(scan.streams[stream]) == Scalar::kF32; };
    const bool stays_single = !is_moved_ && !is_spherical_ && std::ranges::all_of(*position_, is_single);
    for (int axis = 0; axis < 3; ++axis) {
      layout_.position[axis] =
          add(std::string(1, "xyz"[axis]), {(*position_)[axis], stays_single ? Scalar::kF32 : Scalar::kF64,
                                            cartesian ? cartesian_state : spherical_state});
    }
  }

  void add_colour(const Scan& scan, Unclaimed& unclaimed) {
    const auto channels = unclaimed.claim("colorRed", "colorGreen", "colorBlue");
    const auto invalid = unclaimed.claim("isColorInvalid");
    if (!channels) return;
    layout_.colour_coding = ColourCoding::kChannels;
    // A channel that is constant has no range to show what its value means.
    std::optional<Limits> any_limits;
    for (const size_t stream : *channels) any_limits = any_limits ? any_limits : scan.streams[stream].limits;
    for (int channel = 0; channel < 3; ++channel) {
      // With no limits at all, floats leave the range to the rule for any other format.
      Output output{(*channels)[channel], Scalar::kF32, invalid, 0};
      if (any_limits) {
        const auto [low, high] = scan.streams[output.source].limits.value_or(*any_limits);
        output = {output.source, Scalar::kU8, invalid, 255, low, 255 / (high - low), 0.5};
      }
      layout_.colour[channel] = add(std::array{"red", "green", "blue"}[channel], output);
    }
  }

  void add_attributes(const Scan& scan, Unclaimed& unclaimed) {
    const auto keep = [&](const std::string& name, const Output& output) {
      if (layout_.attributes.size() <= kMaxAttributes) layout_.add_attribute(add(name, output));
    };
    const auto invalid_intensity = unclaimed.claim("isIntensityInvalid");
    if (const auto intensity = unclaimed.claim("intensity")) {
      // It has no unit, and each scan has its own limits. Only as a share of those do scans compare.
      const auto [low, high] = scan.streams[*intensity].limits.value_or(Limits{0, 1});
      keep("intensity", {*intensity, Scalar::kF32, invalid_intensity, NAN, low, 1 / (high - low)});
    }
    const auto invalid_time = unclaimed.claim("isTimeStampInvalid");
    if (const auto time = unclaimed.claim("timeStamp"))
      keep("time_stamp", {*time, Scalar::kF64, invalid_time});
    normal_ = unclaimed.claim(":normalX", ":normalY", ":normalZ");
    for (int axis = 0; axis < 3 && normal_; ++axis)
      keep(std::array{"nx", "ny", "nz"}[axis], {(*normal_)[axis]});

    static const std::map<std::string, std::string> kUsualNames = {{"rowIndex", "row"},
                                                                   {"columnIndex", "column"},
                                                                   {"returnIndex", "return_number"},
                                                                   {"returnCount", "number_of_returns"}};
    for (const size_t source : unclaimed.rest()) {
      const Stream& stream = scan.streams[source];
      const auto usual = kUsualNames.find(stream.name);
      const double shift = stream.name == "returnIndex" ? 1 : 0;
      keep(usual != kUsualNames.end() ? usual->second : without_prefix(stream.name),
           {.source = source, .type = type_for(stream, shift), .shift = shift});
    }
  }

  glm::dmat3 rotation_;
  glm::dvec3 translation_;
  bool is_moved_, is_spherical_ = false;
  std::optional<Triple> position_, normal_;
  std::vector<Output> outputs_;
  RecordLayout layout_;
};

class ScanReader {
 public:
  ScanReader(const InputFile& file, const Scan& scan)
      : records_(scan.records),
        streams_(scan.streams.size()),
        maker_(file, scan),
        sources_(maker_.sources()),
        packets_(file, scan, sources_) {}

  const RecordLayout& layout() const { return maker_.layout(); }

  void give(uint64_t first, uint64_t end, const RecordSink& sink, Progress& progress) {
    // The packets at a block's ends are read twice, so a block is long. A batch of it fits a core's cache.
    constexpr uint64_t kBlockRecords = 1 << 17, kBatchRecords = 1 << 11;
    for_each_block(blocks_for(end - first, kBlockRecords), [&](size_t block, std::vector<char>& buffer) {
      const uint64_t begin = first + block * kBlockRecords, stop = std::min(end, begin + kBlockRecords);
      progress.advance(static_cast<__uint128_t>(stop - begin) * packets_.bytes() / records_);
      const std::vector<StreamPart> parts = packets_.read(begin, stop, buffer, progress);
      std::vector<std::vector<double>> columns(streams_);
      for (uint64_t at = begin; at < stop; at += kBatchRecords) {
        const size_t count = std::min(kBatchRecords, stop - at);
        for (size_t i = 0; i < parts.size(); ++i) {
          columns[sources_[i]].resize(count);
          parts[i].unpack(at, count, columns[sources_[i]].data());
        }
        buffer.resize(count * layout().stride);
        maker_.make(columns, count, buffer.data());
        sink(at, buffer.data(), count);
      }
    });
  }

 private:
  const uint64_t records_;
  const size_t streams_;
  const PointMaker maker_;
  const std::vector<size_t> sources_;
  Packets packets_;
};

/// The format's coordinates are metres, so a system in another unit cannot be theirs.
CoordinateSystem system_in_metres(const StatedSystem& stated) {
  CoordinateSystem crs = stated;
  if (stated.vertical.value_or(metre()) != metre()) crs = horizontal_part(stated);
  if (stated.geographic == true || stated.horizontal.value_or(metre()) != metre()) crs = {};
  crs.horizontal = crs.vertical = metre();
  return crs;
}

std::vector<FilePart> list_scans(const InputFile& file, Progress& /*progress*/) {
  std::vector<FilePart> parts;
  for (std::string& name : read_scan_names(file)) parts.push_back({std::move(name)});
  return parts;
}

Reading read_e57(const InputFile& file, const ReadOptions& options, Progress& /*progress*/) {
  const Scan scan = read_scan(file, options.part);
  const auto reader = std::make_shared<ScanReader>(file, scan);
  Reading reading{reader->layout(), scan.records, std::bind_front(&ScanReader::give, reader)};
  reading.describe_with([system = coordinate_system_from(scan.coordinate_metadata)](Summary& cloud) {
    cloud.format = "E57";
    cloud.up = kZUp;
    cloud.crs = system_in_metres(system);
  });
  return reading;
}

}  // namespace
}  // namespace e57

extern const Format kE57Format{.name = "E57",
                               .endings = {".e57"},
                               .signatures = {e57::kSignature},
                               .read = e57::read_e57,
                               .parts = e57::list_scans};

}  // namespace pixelrace
