// LAZ's adaptive arithmetic coding. laz-perf has it too, but does not install or export it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace pixelrace {

/// The bits to which the two kinds of model hold a chance.
constexpr int kSymbolPrecision = 15, kBitPrecision = 13;
/// A difference's bits beyond these are too even to be worth a model.
constexpr int kModelledBits = 8;

inline uint32_t share_of(uint32_t count, uint32_t total, int precision) {
  return (0x80000000U / total * count) >> (31 - precision);
}

/// How likely each symbol is, from those seen so far. Its tables are made on first use.
class SymbolModel {
 public:
  explicit SymbolModel(uint32_t symbols = 256) : symbols_(symbols) {}

 private:
  friend class ArithmeticDecoder;

  void begin() {
    counts_.assign(symbols_, 1);
    starts_.resize(symbols_);
    period_ = symbols_;
    adapt();
    until_adapting_ = period_ = (symbols_ + 6) / 2;
  }

  void adapt() {
    total_ += period_;
    if (total_ > 1U << kSymbolPrecision) {
      total_ = 0;
      for (uint32_t& count : counts_) {
        count = (count + 1) / 2;
        total_ += count;
      }
    }
    for (uint32_t i = 0, below = 0; i < symbols_; below += counts_[i++])
      starts_[i] = share_of(below, total_, kSymbolPrecision);
    until_adapting_ = period_ = std::min(5 * period_ / 4, 8 * (symbols_ + 6));
  }

  uint32_t symbols_, total_ = 0, period_ = 0, until_adapting_ = 0;
  std::vector<uint32_t> counts_, starts_;
};

class BitModel {
  friend class ArithmeticDecoder;

  void adapt() {
    total_ += period_;
    if (total_ > 1U << kBitPrecision) {
      zeros_ = (zeros_ + 1) / 2;
      total_ = std::max((total_ + 1) / 2, zeros_ + 1);
    }
    chance_of_zero_ = share_of(zeros_, total_, kBitPrecision);
    until_adapting_ = period_ = std::min(5 * period_ / 4, 64U);
  }

  uint32_t zeros_ = 1, total_ = 2, chance_of_zero_ = 1 << 12, period_ = 4, until_adapting_ = 4;
};

/// Damaged bytes decode to noise, but never to a symbol that the model lacks.
class ArithmeticDecoder {
 public:
  using Input = std::function<void(unsigned char*, size_t)>;

  /// Reads the stream's first four bytes.
  explicit ArithmeticDecoder(Input input) : input_(std::move(input)) {
    for (int i = 0; i < 4; ++i) take_byte();
  }

  uint32_t symbol(SymbolModel& model) {
    if (model.counts_.empty()) model.begin();
    const uint32_t step = length_ >> kSymbolPrecision;
    const auto next = std::ranges::upper_bound(model.starts_, value_ / step);
    const uint32_t found = next - model.starts_.begin() - 1, start = model.starts_[found] * step;
    length_ = (next == model.starts_.end() ? length_ : *next * step) - start;
    value_ -= start;
    refill();
    ++model.counts_[found];
    if (--model.until_adapting_ == 0) model.adapt();
    return found;
  }

  uint32_t bit(BitModel& model) {
    const uint32_t split = model.chance_of_zero_ * (length_ >> kBitPrecision);
    const bool is_one = value_ >= split;
    if (is_one) {
      value_ -= split;
      length_ -= split;
    } else {
      length_ = split;
      ++model.zeros_;
    }
    refill();
    if (--model.until_adapting_ == 0) model.adapt();
    return is_one ? 1 : 0;
  }

  /// Reads up to 32 bits that no model predicts.
  uint32_t plain_bits(int count) {
    constexpr int kMostAtOnce = 19;
    if (count > kMostAtOnce) {
      const uint32_t low = plain_bits(16);
      return plain_bits(count - 16) << 16 | low;
    }
    length_ >>= count;
    const uint32_t bits = value_ / length_;
    value_ %= length_;
    refill();
    return bits;
  }

 private:
  void take_byte() {
    unsigned char byte = 0;
    input_(&byte, 1);
    value_ = value_ << 8 | byte;
  }

  void refill() {
    for (; length_ < 1U << 24; length_ <<= 8) take_byte();
  }

  Input input_;
  uint32_t value_ = 0, length_ = UINT32_MAX;
};

/// An integer is coded as its difference from a prediction: how many bits that has, and then the bits.
class IntegerModel {
 public:
  explicit IntegerModel(int bits = 32, size_t contexts = 1) : widths_(contexts, SymbolModel(bits + 1)) {
    for (int width = 1; width <= bits; ++width) high_bits_.emplace_back(1U << std::min(width, kModelledBits));
  }

  /// The result is meant modulo 2^bits.
  uint32_t decode(ArithmeticDecoder& decoder, uint32_t predicted, size_t context = 0) {
    width_ = decoder.symbol(widths_[context]);
    if (width_ == 0) return predicted + decoder.bit(zero_or_one_);
    if (width_ == 32) return predicted + 0x80000000U;
    uint32_t code = decoder.symbol(high_bits_[width_ - 1]);
    if (const int rest = static_cast<int>(width_) - kModelledBits; rest > 0)
      code = code << rest | decoder.plain_bits(rest);
    // The lower half of the codes are the negative differences of this width.
    return predicted + code + 1 - (code >= 1U << (width_ - 1) ? 0 : 1U << width_);
  }

  /// How many bits the last difference had.
  uint32_t width() const { return width_; }

 private:
  std::vector<SymbolModel> widths_, high_bits_;
  BitModel zero_or_one_;
  uint32_t width_ = 0;
};

}  // namespace pixelrace
