// A run of points goes through one short loop after another. Each can then use vectors, or keep many cache
// misses in flight, since no branch in it hangs on a pixel.
#include "render/maps/cpu_mapper.hpp"

#include <bit>

#include "cuda/base/atomics.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/maps/checksums.hpp"

namespace pixelrace {
namespace {

constexpr size_t kRunPoints = 256;

/// As checksum_of(), in a loop of constant length, which uses vectors.
template <class T>
uint32_t checksum_of_whole_run(const PointList& points, uint32_t first) {
  const auto sum_with = [&](int64_t row, int64_t column) {
    const T* numbers = static_cast<const T*>(points.data) + first * row;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < kChecksumPoints; ++i) {
      const T* point = numbers + i * row;
      sum += hash_of(RowPoint<T>{point[0], point[column], point[2 * column], first + i});
    }
    return sum;
  };
  const bool is_packed = points.row_stride == 3 && points.column_stride == 1;
  return is_packed ? sum_with(3, 1) : sum_with(points.row_stride, points.column_stride);
}

struct PointRun {
  alignas(32) float x[kRunPoints], y[kRunPoints], z[kRunPoints];
  alignas(32) uint32_t rows[kRunPoints], pixels[kRunPoints];
  Cell cells[kRunPoints];
  size_t size;

  template <class T>
  void read(const PointList& points, size_t first, Float3 anchor) {
    const auto take = [&, count = size](const auto& point_at) {
      PR_LANES_ARE_INDEPENDENT
      for (size_t i = 0; i < count; ++i) {
        const RowPoint<T> point = point_at(first + i);
        const Float3 p = anchored(point.x, point.y, point.z, anchor);
        x[i] = p.x;
        y[i] = p.y;
        z[i] = p.z;
        rows[i] = point.row;
      }
    };
    const auto* numbers = static_cast<const T*>(points.data);
    const auto strided = [numbers](int64_t row, int64_t column) {
      return [=](size_t i) {
        const T* point = numbers + static_cast<int64_t>(i) * row;
        return RowPoint<T>{point[0], point[column], point[2 * column], static_cast<uint32_t>(i)};
      };
    };
    if (points.is_sorted) {
      take([sorted = static_cast<const RowPoint<T>*>(points.data)](size_t i) {
        return RowPoint<T>{sorted[i].x, sorted[i].y, sorted[i].z, sorted[i].row};
      });
    } else if (points.row_stride == 3 && points.column_stride == 1) {
      take(strided(3, 1));
    } else {
      take(strided(points.row_stride, points.column_stride));
    }
  }

  /// With the model as a constant, the loop has no branch.
  template <bool kDistorts, bool kIsFisheye>
  void project(MapCamera view) {
    view.distortion.is_fisheye = kIsFisheye;
    // A point that misses becomes an empty cell on the first pixel.
    const float left = view.projection.rect.left, top = view.projection.rect.top;
    PR_LANES_ARE_INDEPENDENT
    for (size_t i = 0; i < size; ++i) {
      const Projected q = view.of_anchored<kDistorts>({x[i], y[i], z[i]});
      const bool is_seen = view.projection.sees(q);
      pixels[i] = view.projection.index({is_seen ? q.u : left, is_seen ? q.v : top, 0});
      cells[i] = make_cell(is_seen ? bits_of(q.depth) : kEmptyDepth, is_seen ? rows[i] : kEmptyDepth);
    }
  }

  /// Any checksums are taken between the prefetches, while the core would only be waiting for memory.
  template <class T>
  void prefetch(Cell* image, const MapPoints& points, size_t first) const {
    for (size_t begin = 0; begin < size; begin += kChecksumPoints) {
      const size_t end = lesser<size_t>(begin + kChecksumPoints, size);
      for (size_t i = begin; i < end; ++i) __builtin_prefetch(image + pixels[i], 1);
      if (points.checksums == nullptr) continue;
      const size_t run = (first + begin) / kChecksumPoints;
      points.checksums[run] = end - begin == kChecksumPoints
                                  ? checksum_of_whole_run<T>(points.list, first + begin)
                                  : checksum_of(points.list, run);
    }
  }

  void draw_alone(Cell* image) const {
    for (size_t i = 0, count = size; i < count; ++i) image[pixels[i]] = lesser(cells[i], image[pixels[i]]);
  }

  /// Only the points that win for now go on to a branch, and to an atomic.
  void draw_shared(Cell* image) const {
    uint64_t winners[kRunPoints / 64]{};
    for (size_t word = 0; 64 * word < size; ++word) {
      uint64_t wins = 0;
      for (size_t i = lesser(64 * word + 64, size); i-- > 64 * word;)
        wins = 2 * wins + (cells[i] < atomic_load(image + pixels[i]) ? 1 : 0);
      winners[word] = wins;
    }
    for (size_t word = 0; 64 * word < size; ++word) {
      for (uint64_t wins = winners[word]; wins != 0; wins &= wins - 1) {
        const size_t i = 64 * word + std::countr_zero(wins);
        atomic_min(image + pixels[i], cells[i]);
      }
    }
  }
};

}  // namespace

void draw_rows(const MapPoints& points, size_t first, size_t end, const MapCameras& view, bool shared,
               Cell* cells) {
  with_kinds(points.list, view, [&](auto zero, auto distorts) {
    vectorised([&] {
      const MapCamera own = view[0];
      PointRun run;
      for (size_t start = first; start < end; start += kRunPoints) {
        run.size = lesser(kRunPoints, end - start);
        run.read<decltype(zero)>(points.list, start, own.projection.anchor);
        constexpr bool kDistorts = decltype(distorts)::value;
        kDistorts&& own.distortion.is_fisheye ? run.project<true, true>(own)
                                              : run.project<kDistorts, false>(own);
        if (!points.list.is_sorted) run.prefetch<decltype(zero)>(cells, points, start);
        shared ? run.draw_shared(cells) : run.draw_alone(cells);
      }
    });
  });
}

}  // namespace pixelrace
