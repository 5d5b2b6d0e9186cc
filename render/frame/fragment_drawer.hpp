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
  /// Gives what the kernel printed in the last draw.
  const std::string& printed() const { return printed_; }
  /// The emulator draws each request that `is_emulated`.
  const EmulatorDrawer& emulator() const { return emulator_; }

  struct Place {
    size_t batch;
    uint64_t thread;
  };
  /// Finds the first fragment of one chunk of one of the feed's runs.
  Place place_of(const RasterRequest& request, size_t point_run, size_t chunk);
  /// Draws one batch of that run again on the emulator, and traces `threads`, which must be sorted.
  EmulatorDrawer::LaunchTraces trace_threads(const RasterRequest& request, uint64_t run, size_t batch,
                                             std::span<const uint64_t> threads);

 private:
  struct Batch {
    size_t first_chunk, chunks, fragments;
  };

  void count(const RasterRequest& request);
  void write(const CameraView& camera_view, const Batch& batch, const DepthFrame& frame);
  /// Leaves the batch's fragments in the frame, and its results clear.
  DrawFragments prepare(const RasterRequest& request, uint64_t run, size_t batch);

  Backend& backend_;
  PointFeed& feed_;
  /// The counts hold for this view and this version of the feed.
  std::optional<std::pair<CameraView, uint64_t>> counted_for_;
  /// The chunks of all runs are numbered through. This is the first of each run, and then the end. A run that
  /// is out of view has none.
  std::vector<size_t> first_chunks_;
  size_t point_count_ = 0;
  std::vector<Batch> batches_;
  /// This says, for each chunk, where its fragments start in its batch.
  std::vector<uint32_t> starts_;
  Buffer<uint32_t> start_buffer_{backend_};
  /// All of the frame lies in this one allocation, so that it can be shared with a user's kernel.
  Buffer<uint8_t> arena_{backend_};
  std::optional<size_t> written_batch_;
  EmulatorDrawer emulator_;
  std::string printed_;
};

}  // namespace pixelrace
