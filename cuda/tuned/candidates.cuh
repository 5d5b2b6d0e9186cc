// Points that have won in shared memory, on their way to the cells.
#pragma once

#include "cuda/kernels/clusters/layout.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

struct alignas(16) Candidate {
  uint32_t pixel, depth;
  const uint8_t* colour;

  __device__ __forceinline__ void commit(Cell* cells) const {
    atomic_min(&cells[pixel], make_cell(depth, colour_at(colour)));
  }
};

/// Committing waits for a colour, so candidates queue until every lane has one. All lanes call each method.
class CandidateQueue {
 public:
  struct Scratch {
    Candidate places[64];
  };

  __device__ __forceinline__ CandidateQueue(Cell* cells, Scratch& scratch)
      : cells_(cells), places_(scratch.places) {}

  __device__ __forceinline__ void offer(bool valid, const Candidate& candidate) {
    const uint32_t offering = __ballot_sync(kAllLanes, valid);
    if (valid) places_[queued_ + rank_in(offering)] = candidate;
    queued_ += __popc(offering);
    if (queued_ < 32) return;
    queued_ -= 32;
    __syncwarp();
    Candidate(places_[queued_ + threadIdx.x % 32]).commit(cells_);
    __syncwarp();
  }

  __device__ __forceinline__ void finish() {
    __syncwarp();
    if (threadIdx.x % 32 < queued_) places_[threadIdx.x % 32].commit(cells_);
  }

 private:
  Cell* cells_;
  Candidate* places_;
  uint32_t queued_ = 0;
};

}  // namespace pixelrace
