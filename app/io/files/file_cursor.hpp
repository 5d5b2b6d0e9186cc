#pragma once

#include <cstring>

#include "app/io/files/input_file.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

/// Reads a file whose records differ in length from its start to its end, a buffer at a time.
class FileCursor {
 public:
  /// `kind` says in messages what the file should be.
  FileCursor(const InputFile& file, const char* kind, const Progress& progress)
      : file_(file), kind_(kind), progress_(progress) {}

  uint64_t bytes_left() const { return file_.bytes_from(offset_); }

  /// The number is little-endian.
  template <class Number>
  Number take() {
    Number number{};
    require(1, sizeof number);
    std::memcpy(&number, buffered(sizeof number).data(), sizeof number);
    offset_ += sizeof number;
    return number;
  }

  /// Takes a count of 64 bits, and fails unless that many items of `least_bytes` can follow.
  uint64_t take_count(size_t least_bytes) {
    const auto count = take<uint64_t>();
    require(count, least_bytes);
    return count;
  }

  /// Skips a count of 64 bits and that many items.
  void skip_list(size_t item_bytes) { offset_ += take_count(item_bytes) * item_bytes; }

  /// Takes all up to one of the `ends`, and that too. Returns no more than the first `most` bytes.
  std::string take_until(std::string_view ends, size_t most) {
    std::string text;
    for (bool has_ended = false; !has_ended && bytes_left() > 0;) {
      const std::string_view part = buffered(1);
      const size_t length = std::min(part.find_first_of(ends), part.size());
      text += part.substr(0, std::min(length, most - text.size()));
      has_ended = length < part.size();
      offset_ += length + (has_ended ? 1 : 0);
    }
    return text;
  }

 private:
  void require(uint64_t count, size_t each) const {
    if (count > bytes_left() / each)
      file_.fail("byte {}: expected more of {}; it is cut short or damaged", offset_, kind_);
  }

  std::string_view buffered(size_t least) {
    constexpr size_t kBufferBytes = 64 << 10;
    if (offset_ + least > start_ + buffer_.size()) {
      progress_.check();
      start_ = offset_;
      buffer_.resize(std::min<uint64_t>(kBufferBytes, bytes_left()));
      file_.read(start_, buffer_.data(), buffer_.size());
    }
    return std::string_view(buffer_).substr(offset_ - start_);
  }

  const InputFile& file_;
  const char* kind_;
  const Progress& progress_;
  std::string buffer_;
  uint64_t start_ = 0, offset_ = 0;
};

}  // namespace pixelrace
