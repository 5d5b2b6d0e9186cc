#pragma once

#include <optional>

#include "cuda/device/buffer.hpp"
#include "render/cpu/machine_drawer.hpp"
#include "render/frame/raster_request.hpp"

namespace pixelrace {

/// Turns points into fragments, and has a depth test draw them with a thread for each.
class FragmentDrawer {
 public:
  /// More fragments than this are drawn in batches, whose results are merged exactly.
  static constexpr size_t kMostInABatch = 1 << 24;

  explicit FragmentDrawer(Backend& backend) : backend_(backend) {}

  /// Call it when the points have changed.
  void forget() { counted_for_.reset(); }
  void release();

  /// `points` and `cells` are in the back end's memory. Throws ptx::KernelError.
  void draw(std::span<const Point> points, const RasterRequest& request, uint64_t run, Cell* cells);
  /// By the last draw.
  const std::string& printed() const { return printed_; }
  /// It draws for a request that shuns the GPU.
  const MachineDrawer& machine() const { return machine_; }

  struct Place {
    size_t batch;
    uint64_t thread;
  };
  /// Of the first fragment of a chunk of points.
  Place place_of(std::span<const Point> points, const View& view, size_t chunk);
  /// Draws one batch of that run again, on the machine. `threads` must be sorted.
  MachineDrawer::Deeds follow(std::span<const Point> points, const RasterRequest& request, uint64_t run,
                              size_t batch, std::span<const uint64_t> threads);

 private:
  struct Batch {
    size_t first_chunk, chunks, fragments;
  };

  void count(std::span<const Point> points, const View& view);
  /// Leaves the batch's fragments in the frame, and its results clear.
  DrawFragments prepare(std::span<const Point> points, const RasterRequest& request, uint64_t run,
                        size_t batch);

  Backend& backend_;
  std::optional<View> counted_for_;
  std::vector<Batch> batches_;
  /// For each chunk, where its fragments start in its batch.
  std::vector<uint32_t> starts_;
  Buffer<uint32_t> start_buffer_{backend_};
  /// All of the frame, in one piece that can be shared with a user's kernel.
  Buffer<uint8_t> arena_{backend_};
  std::optional<size_t> written_batch_;
  MachineDrawer machine_;
  std::string printed_;
};

}  // namespace pixelrace
