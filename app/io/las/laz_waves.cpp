// Each item decoder turns its part of the previous record into that of the next.
#include "app/io/las/laz_bytes.hpp"

#include <algorithm>

#include "app/io/las/laz_arithmetic.hpp"

namespace pixelrace {
namespace {

/// The format's cheap stand-in for the median of the last five values.
class RunningMedian {
 public:
  int32_t get() const { return sorted_[2]; }
  void add(int32_t value) {
    const bool turns = drops_highest_ ? value >= get() : value <= get();
    (drops_highest_ ? sorted_.back() : sorted_.front()) = value;
    std::ranges::sort(sorted_);
    drops_highest_ = drops_highest_ != turns;
  }

 private:
  std::array<int32_t, 5> sorted_{};
  bool drops_highest_ = true;
};

/// The 20 bytes that formats 0 to 5 begin with.
class CoreItem {
 public:
  void decode(ArithmeticDecoder& in, char* item) {
    const uint32_t changes = in.symbol(changes_);
    const auto replace_byte = [&](size_t at, ByLastValue& models) {
      item[at] = static_cast<char>(in.symbol(models[load<uint8_t>(item + at)]));
    };
    if ((changes & 32) != 0) replace_byte(14, returns_);
    const int number = item[14] & 7, of = item[14] >> 3 & 7, kind = kKindOfReturn[of][number];
    if ((changes & 16) != 0)
      intensities_[kind] = intensity_.decode(in, intensities_[kind], std::min(kind, 3));
    store(item + 12, intensities_[kind]);
    if ((changes & 8) != 0) replace_byte(15, class_);
    if ((changes & 4) != 0) item[16] = static_cast<char>(item[16] + in.symbol(angle_[item[14] >> 6 & 1]));
    if ((changes & 2) != 0) replace_byte(17, user_data_);
    if ((changes & 1) != 0) store<uint16_t>(item + 18, source_.decode(in, load<uint16_t>(item + 18)));

    // How far one axis missed its prediction tells how far the next will.
    const auto context = [of](uint32_t width, uint32_t most) {
      return (of == 1 ? 1 : 0) + std::min(width & ~1U, most);
    };
    const auto step = [&](int axis, IntegerModel& model, size_t in_context) {
      RunningMedian& median = steps_[axis][kind];
      const uint32_t difference = model.decode(in, median.get(), in_context);
      median.add(static_cast<int32_t>(difference));
      store(item + 4 * axis, load<uint32_t>(item + 4 * axis) + difference);
    };
    step(0, x_, context(0, 0));
    step(1, y_, context(x_.width(), 20));
    uint32_t& height = heights_[std::abs(of - number)];
    height = z_.decode(in, height, context((x_.width() + y_.width()) / 2, 18));
    store(item + 8, height);
  }

 private:
  using ByLastValue = std::array<SymbolModel, 256>;
  /// Returns of one kind share their predictions.
  // clang-format off
  static constexpr uint8_t kKindOfReturn[8][8] = {
      {15, 14, 13, 12, 11, 10,  9,  8}, {14,  0,  1,  3,  6, 10, 10,  9},
      {13,  1,  2,  4,  7, 11, 11, 10}, {12,  3,  4,  5,  8, 12, 12, 11},
      {11,  6,  7,  8,  9, 13, 13, 12}, {10, 10, 11, 12, 13, 14, 14, 13},
      { 9, 10, 11, 12, 13, 14, 15, 14}, { 8,  9, 10, 11, 12, 13, 14, 15}};
  // clang-format on

  SymbolModel changes_{64};
  ByLastValue returns_, class_, user_data_;
  std::array<SymbolModel, 2> angle_;
  IntegerModel intensity_{16, 4}, source_{16}, x_{32, 2}, y_{32, 22}, z_{32, 20};
  std::array<uint16_t, 16> intensities_{};
  std::array<std::array<RunningMedian, 16>, 2> steps_;
  std::array<uint32_t, 8> heights_{};
};

/// The bits of a GPS time count as an integer, in one of four sequences that each have a usual step.
class TimeItem {
 public:
  explicit TimeItem(const char* first) { sequences_[0].time = load<uint64_t>(first); }

  void decode(ArithmeticDecoder& in, char* item) {
    while (true) {
      Sequence& sequence = sequences_[current_];
      const bool has_step = sequence.step != 0;
      const uint32_t code = in.symbol(has_step ? with_step_ : without_step_),
                     leap = has_step ? kUnchanged + 1 : 2;
      if (code > leap) {
        current_ = (current_ + code - leap) % 4;
        continue;
      }
      if (code == leap) {
        const uint64_t high = difference_.decode(in, sequence.time >> 32, 8);
        current_ = newest_ = (newest_ + 1) % 4;
        sequences_[current_] = {high << 32 | in.plain_bits(32)};
      } else if (has_step && code != kUnchanged) {
        sequence.time += static_cast<int32_t>(multiple_of_step(in, code, sequence));
      } else if (!has_step && code == 1) {
        sequence.step = difference_.decode(in, 0, 0);
        sequence.misses = 0;
        sequence.time += static_cast<int32_t>(sequence.step);
      }
      return store(item, sequences_[current_].time);
    }
  }

 private:
  /// Codes up to the first are multiples of the step, and those up to the second are negative ones.
  static constexpr uint32_t kMostForward = 500, kMostBackward = 510, kUnchanged = 511;

  struct Sequence {
    uint64_t time = 0;
    uint32_t step = 0, misses = 0;
  };

  uint32_t multiple_of_step(ArithmeticDecoder& in, uint32_t code, Sequence& sequence) {
    const uint32_t multiple = code <= kMostForward ? code : kMostForward - code;
    const size_t context = code == 0              ? 7
                           : code == 1            ? 1
                           : code < 10            ? 2
                           : code < kMostForward  ? 3
                           : code == kMostForward ? 4
                           : code < kMostBackward ? 5
                                                  : 6;
    const uint32_t difference = difference_.decode(in, multiple * sequence.step, context);
    if (code == 1) sequence.misses = 0;
    if ((code == 0 || code == kMostForward || code == kMostBackward) && ++sequence.misses > 3) {
      sequence.step = difference;
      sequence.misses = 0;
    }
    return difference;
  }

  SymbolModel with_step_{kUnchanged + 5}, without_step_{6};
  IntegerModel difference_{32, 9};
  std::array<Sequence, 4> sequences_;
  uint32_t current_ = 0, newest_ = 0;
};

/// The low and the high bytes go apart. Green and blue are predicted to change as the channels before did.
class ColourItem {
 public:
  void decode(ArithmeticDecoder& in, char* item) {
    constexpr uint32_t kIsNotGrey = 64;
    const uint32_t changes = in.symbol(changes_);
    const auto change_of = [&](size_t at, int predicted) {
      if ((changes >> at & 1) == 0) return 0;
      const int before = load<uint8_t>(item + at);
      store<uint8_t>(item + at, std::clamp(before + predicted, 0, 255) + in.symbol(bytes_[at]));
      return load<uint8_t>(item + at) - before;
    };
    const std::array in_red{change_of(0, 0), change_of(1, 0)};
    for (size_t half = 0; half < 2; ++half) {
      if ((changes & kIsNotGrey) != 0) {
        change_of(4 + half, (in_red[half] + change_of(2 + half, in_red[half])) / 2);
      } else {
        item[2 + half] = item[4 + half] = item[half];
      }
    }
  }

 private:
  SymbolModel changes_{128};
  std::array<SymbolModel, 6> bytes_;
};

/// A descriptor's index, the waveform's offset and size, and four floats that count as integers.
class WavePacketItem {
 public:
  void decode(ArithmeticDecoder& in, char* item) {
    enum : uint32_t { kSame, kFollows, kNear, kFar };
    item[0] = static_cast<char>(in.symbol(index_));
    auto offset = load<uint64_t>(item + 1);
    placing_ = in.symbol(placings_[placing_]);
    if (placing_ == kFollows) offset += load<uint32_t>(item + 9);
    if (placing_ == kNear) {
      last_step_ = step_.decode(in, last_step_);
      offset += static_cast<int32_t>(last_step_);
    }
    if (placing_ == kFar) {
      offset = in.plain_bits(32);
      offset |= uint64_t{in.plain_bits(32)} << 32;
    }
    store(item + 1, offset);
    const auto replace = [&](size_t at, IntegerModel& model, size_t context) {
      store(item + at, model.decode(in, load<uint32_t>(item + at), context));
    };
    replace(9, size_, 0);
    replace(13, moment_, 0);
    for (size_t axis = 0; axis < 3; ++axis) replace(17 + 4 * axis, direction_, axis);
  }

 private:
  SymbolModel index_;
  std::vector<SymbolModel> placings_{4, SymbolModel(4)};
  IntegerModel step_, size_, moment_, direction_{32, 3};
  uint32_t placing_ = 0, last_step_ = 0;
};

class WavePacketDecoder final : public lazperf::las_decompressor {
 public:
  WavePacketDecoder(lazperf::InputCb input, const LasHeader& header)
      : input_(std::move(input)),
        has_colour_(header.point_format == 5),
        record_(header.point_size),
        extra_bytes_(header.extra_size()) {}

  char* decompress(char* into) override {
    if (in_) {
      decode_next(*in_);
    } else {
      input_(reinterpret_cast<unsigned char*>(record_.data()), record_.size());
      time_.emplace(&record_[kTimeAt]);
      in_.emplace(input_);
    }
    return std::ranges::copy(record_, into).out;
  }

 private:
  static constexpr size_t kTimeAt = 20, kColourAt = 28;

  void decode_next(ArithmeticDecoder& in) {
    char* extra = record_.data() + record_.size() - extra_bytes_.size();
    core_.decode(in, record_.data());
    time_->decode(in, &record_[kTimeAt]);
    if (has_colour_) colour_.decode(in, &record_[kColourAt]);
    wave_packet_.decode(in, extra - kWavePacketBytes);
    for (size_t i = 0; i < extra_bytes_.size(); ++i)
      extra[i] = static_cast<char>(extra[i] + in.symbol(extra_bytes_[i]));
  }

  lazperf::InputCb input_;
  bool has_colour_;
  std::vector<char> record_;
  std::optional<ArithmeticDecoder> in_;
  CoreItem core_;
  std::optional<TimeItem> time_;
  ColourItem colour_;
  WavePacketItem wave_packet_;
  std::vector<SymbolModel> extra_bytes_;
};

}  // namespace

lazperf::las_decompressor::ptr make_wave_packet_decoder(lazperf::InputCb input, const LasHeader& header) {
  return std::make_shared<WavePacketDecoder>(std::move(input), header);
}

}  // namespace pixelrace
