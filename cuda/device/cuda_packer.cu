#include <bit>

#include "cuda/device/gpu.hpp"
#include "cuda/device/spatial_sort.cuh"
#include "cuda/device/staging.hpp"
#include "cuda/tuned/packing.cuh"

namespace pixelrace {
namespace {

class CudaPacker final : public Packer {
 public:
  explicit CudaPacker(int device) : stream_(device) {}
  ~CudaPacker() override { cudaFree(memory_); }

  size_t pack(std::span<const Point> points, const Scale& scale, const TileLayout& layout,
              uint8_t* block) override {
    make_room(layout.points);
    staging_.upload(points_, points.data(), points.size_bytes());
    cudaStream_t stream = stream_.use();
    const Float3 steps{static_cast<float>(scale[0]), static_cast<float>(scale[1]),
                       static_cast<float>(scale[2])};
    sort_spatially(points_, layout.points, steps, parts_, counter_, keys_, order_, sorting_, sorting_bytes_,
                   stream, [&] { return read_counter(); });
    if (const uint32_t whole_leaves = layout.points / kLeafPoints; whole_leaves > 0)
      arrange_leaves<<<whole_leaves, kLeafPoints, 0, stream>>>(points_, steps, order_.Current());
    // Gaps between the arrays are stored too, so they must not hold another cloud's bytes.
    check(cudaMemsetAsync(block_, 0, layout.positions(), stream), kDoing);
    check(cudaMemsetAsync(counter_, 0, sizeof *counter_, stream), kDoing);
    pack_groups<<<layout.group_count(), 32 * kGroupLeaves, 0, stream>>>(points_, order_.Current(), layout,
                                                                        block_, counter_);
    const size_t bytes = layout.positions() + size_t{read_counter()} * kGroupPoints;
    staging_.download(block, block_, bytes);
    return bytes;
  }

 private:
  static constexpr const char* kDoing = "packing a tile";

  void make_room(uint32_t points) {
    if (points <= room_) return;
    room_ = 0;
    stream_.select_device();
    cudaFree(std::exchange(memory_, nullptr));
    const uint32_t count = std::bit_ceil(points);
    check(cub::DeviceRadixSort::SortPairs(nullptr, sorting_bytes_, keys_, order_, count), kDoing);
    const auto lay_out = [&] {
      size_t bytes = 0;
      const auto place = [&]<class T>(T*& array, size_t size) {
        if (memory_ != nullptr) array = reinterpret_cast<T*>(memory_ + bytes);
        bytes += blocks_for(size * sizeof(T), 256) * 256;
      };
      place(points_, count);
      place(parts_, blocks_for(count, kLeafPoints));
      place(counter_, 1);
      for (int i = 0; i < 2; ++i) {
        place(keys_.d_buffers[i], count);
        place(order_.d_buffers[i], count);
      }
      place(sorting_, sorting_bytes_);
      place(block_, TileLayout{count, true}.most_bytes());
      return bytes;
    };
    check(cudaMalloc(&memory_, lay_out()), kDoing);
    lay_out();
    room_ = count;
  }

  uint32_t read_counter() {
    check(cudaGetLastError(), kDoing);
    uint32_t value = 0;
    staging_.download(&value, counter_, sizeof value);
    return value;
  }

  Stream stream_;
  Staging staging_{stream_, 4 << 20};
  /// One allocation holds all the arrays, for `room_` points.
  uint8_t* memory_ = nullptr;
  uint32_t room_ = 0;
  Point* points_ = nullptr;
  Part* parts_ = nullptr;
  uint32_t* counter_ = nullptr;
  cub::DoubleBuffer<uint32_t> keys_, order_;
  uint8_t *sorting_ = nullptr, *block_ = nullptr;
  size_t sorting_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Packer> make_cuda_packer() { return std::make_unique<CudaPacker>(usable_gpu().device); }

}  // namespace pixelrace
