#pragma once

#include <optional>

#include "cuda/device/buffer.hpp"
#include "render/cpu/emulator_drawer.hpp"
#include "render/frame/point_feed.hpp"

namespace pixelrace {

/// Turns points into fragments, and has a depth test draw them with a thread for each.
class FragmentDrawer {
 public:
  /// More fragments than this are drawn in batches, whose results are merged exactly.
  static constexpr size_t kMostInABatch = 1 << 24;

  FragmentDrawer(Backend& backend, PointFeed& feed) : backend_(backend), feed_(feed) {}

  void release();

  /// `cells` are in the back end's memory. Throws emu::KernelError.
  void draw(const RasterRequest& request, uint64_t run, Cell* cells);
  /// By the last draw.
  const std::string& printed() const { return printed_; }
  /// It draws for a request that shuns the GPU.
  const EmulatorDrawer& emulator() const { return emulator_; }

  struct Place {
    size_t batch;
    uint64_t thread;
  };
  /// Of the first fragment of a chunk of one of the feed's runs.
  Place place_of(const RasterRequest& request, size_t point_run, size_t chunk);
  /// Draws one batch of that run again, on the machine. `threads` must be sorted.
  EmulatorDrawer::LaunchTraces follow(const RasterRequest& request, uint64_t run, size_t batch,
                                      std::span<const uint64_t> threads);

 private:
  struct Batch {
    size_t first_chunk, chunks, fragments;
  };

  void count(const RasterRequest& request);
  void write(const CameraView& sight, const Batch& batch, const DepthFrame& frame);
  /// Leaves the batch's fragments in the frame, and its results clear.
  DrawFragments prepare(const RasterRequest& request, uint64_t run, size_t batch);

  Backend& backend_;
  PointFeed& feed_;
  /// With the feed's version.
  std::optional<std::pair<CameraView, uint64_t>> counted_for_;
  /// The chunks of all runs are numbered through. This is the first of each run, and then the end. A run that
  /// is out of view has none.
  std::vector<size_t> first_chunks_;
  size_t point_count_ = 0;
  std::vector<Batch> batches_;
  /// For each chunk, where its fragments start in its batch.
  std::vector<uint32_t> starts_;
  Buffer<uint32_t> start_buffer_{backend_};
  /// All of the frame, in one piece that can be shared with a user's kernel.
  Buffer<uint8_t> arena_{backend_};
  std::optional<size_t> written_batch_;
  EmulatorDrawer emulator_;
  std::string printed_;
};

}  // namespace pixelrace
