// What laz-perf is given to read.
#pragma once

#include <exception>
#include <functional>
#include <lazperf/lazperf.hpp>

#include "app/io/las/header.hpp"

namespace pixelrace {

struct OutOfBytes : std::exception {};

/// Throws OutOfBytes if the coded stream at `offset` begins with the one value that lies outside the
/// decoder's interval. laz-perf would read beyond its tables.
void check_stream_start(const InputFile& file, uint64_t offset);

/// Feeds laz-perf some pieces of the file, and throws OutOfBytes if it asks for more.
class ByteSource : NonCopyable {
 public:
  struct Piece {
    uint64_t offset = 0;
    uint64_t bytes = 0;
    /// These follow the bytes.
    uint64_t zeros = 0;
  };

  /// `head` comes before the pieces.
  ByteSource(const InputFile& file, std::vector<Piece> pieces, std::string head = {});

  std::function<void(unsigned char*, size_t)> callback();
  uint64_t bytes_given() const { return fetched_ - unread_.size(); }

 private:
  void refill();

  const InputFile& file_;
  std::vector<Piece> pieces_;
  size_t piece_ = 0;
  std::string window_;
  std::string_view unread_;
  uint64_t fetched_;
};

/// A chunk of point format 6 to 10: a plain point, a count of points, the size of each layer, and the layers.
class LayeredChunk {
 public:
  LayeredChunk(const InputFile& file, const LasHeader& header, uint64_t offset);

  /// The chunk itself states these two. Both are 0 if the file ends first.
  uint64_t points() const { return points_; }
  uint64_t bytes() const { return bytes_; }

  /// The chunk less its waveforms, fit for decoding this many points.
  ByteSource source(uint64_t points) const;

 private:
  const InputFile& file_;
  const LasHeader& header_;
  /// The first point and the count.
  std::string head_;
  std::vector<ByteSource::Piece> layers_;
  uint64_t points_ = 0;
  uint64_t bytes_ = 0;
};

/// Decodes a chunk of point format 4 or 5, which laz-perf cannot: all the parts of a record share one coded
/// stream, so its decoders cannot be used for the rest of them either.
lazperf::las_decompressor::ptr make_wave_packet_decoder(lazperf::InputCb input, const LasHeader& header);

}  // namespace pixelrace
