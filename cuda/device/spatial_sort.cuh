#pragma once

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "cuda/device/runtime.hpp"
#include "cuda/tuned/cutting.cuh"

namespace pixelrace {

/// Leaves the points' k-d order in `order.Current()`. A key must hold 16 bits and a leaf's number.
/// `read_counter` waits for the stream, and gives what `counter` holds.
template <class Key, class ReadCounter>
void sort_spatially(const Point* points, uint32_t count, Float3 scale, Part* parts, uint32_t* counter,
                    cub::DoubleBuffer<Key>& keys, cub::DoubleBuffer<uint32_t>& order, void* sorting,
                    size_t sorting_bytes, cudaStream_t stream, const ReadCounter& read_counter) {
  constexpr const char* kDoing = "sorting points";
  const auto leaves = static_cast<uint32_t>(blocks_for(count, kLeafPoints));
  const int leaf_bits = std::bit_width(leaves - 1);
  const Cutting cutting{points, count, leaves, scale, 16, parts, counter};
  start_cutting<<<blocks_for(count, 256), 256, 0, stream>>>(cutting, order.Current());
  // The first round has one part, so its keys are short.
  for (int key_bits = 16;; key_bits = 16 + leaf_bits) {
    check(cudaMemsetAsync(counter, 0, sizeof *counter, stream), kDoing);
    plan_cuts<<<blocks_for(leaves, 8), 256, 0, stream>>>(cutting, order.Current(), keys.Current());
    check(cub::DeviceRadixSort::SortPairs(sorting, sorting_bytes, keys, order, count, 0, key_bits, stream),
          kDoing);
    if (read_counter() == 0) return;
  }
}

}  // namespace pixelrace
