#include "app/io/las/laz_arithmetic.hpp"

#include <algorithm>

namespace pixelrace {
namespace {

/// The bits to which the two kinds of model hold a chance.
constexpr int kSymbolPrecision = 15, kBitPrecision = 13;
/// A difference's bits beyond these are too even to be worth a model.
constexpr int kModelledBits = 8;

uint32_t share_of(uint32_t count, uint32_t total, int precision) {
  return (0x80000000U / total * count) >> (31 - precision);
}

}  // namespace

void SymbolModel::begin() {
  counts_.assign(symbols_, 1);
  starts_.resize(symbols_);
  period_ = symbols_;
  adapt();
  until_adapting_ = period_ = (symbols_ + 6) / 2;
}

void SymbolModel::adapt() {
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

void BitModel::adapt() {
  total_ += period_;
  if (total_ > 1U << kBitPrecision) {
    zeros_ = (zeros_ + 1) / 2;
    total_ = std::max((total_ + 1) / 2, zeros_ + 1);
  }
  chance_of_zero_ = share_of(zeros_, total_, kBitPrecision);
  until_adapting_ = period_ = std::min(5 * period_ / 4, 64U);
}

ArithmeticDecoder::ArithmeticDecoder(Input input) : input_(std::move(input)) {
  for (int i = 0; i < 4; ++i) take_byte();
}

void ArithmeticDecoder::take_byte() {
  unsigned char byte = 0;
  input_(&byte, 1);
  value_ = value_ << 8 | byte;
}

void ArithmeticDecoder::refill() {
  for (; length_ < 1U << 24; length_ <<= 8) take_byte();
}

uint32_t ArithmeticDecoder::symbol(SymbolModel& model) {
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

uint32_t ArithmeticDecoder::bit(BitModel& model) {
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

uint32_t ArithmeticDecoder::plain_bits(int count) {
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

IntegerModel::IntegerModel(int bits, size_t contexts) : widths_(contexts, SymbolModel(bits + 1)) {
  for (int width = 1; width <= bits; ++width) high_bits_.emplace_back(1U << std::min(width, kModelledBits));
}

uint32_t IntegerModel::decode(ArithmeticDecoder& decoder, uint32_t predicted, size_t context) {
  width_ = decoder.symbol(widths_[context]);
  if (width_ == 0) return predicted + decoder.bit(zero_or_one_);
  if (width_ == 32) return predicted + 0x80000000U;
  uint32_t code = decoder.symbol(high_bits_[width_ - 1]);
  if (const int rest = static_cast<int>(width_) - kModelledBits; rest > 0)
    code = code << rest | decoder.plain_bits(rest);
  // The lower half of the codes are the negative differences of this width.
  return predicted + code + 1 - (code >= 1U << (width_ - 1) ? 0 : 1U << width_);
}

}  // namespace pixelrace
