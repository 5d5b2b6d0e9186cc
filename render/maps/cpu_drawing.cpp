// A run of points goes through one short loop after another. Each can then use vectors, or keep many cache
// misses in flight, since no branch in it hangs on a pixel.
#include "render/maps/cpu_drawing.hpp"

#include "cuda/base/atomics.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace {
namespace {

constexpr size_t kRunPoints = 256;
constexpr uint32_t kUnseen = ~0U;

struct PointRun {
  alignas(32) float x[kRunPoints], y[kRunPoints], z[kRunPoints];
  alignas(32) uint32_t rows[kRunPoints], pixels[kRunPoints], depths[kRunPoints];
  Cell cells[kRunPoints];
  size_t size;

  template <class T>
  void read(const PointList& points, size_t first, Float3 anchor) {
    const auto take = [&, count = size](const auto& point_at) {
      PR_LANES_ARE_INDEPENDENT
      for (size_t i = 0; i < count; ++i) {
        const RowPoint<T> point = point_at(first + i);
        const Float3 p = anchored(point.x, point.y, point.z, anchor);
        x[i] = p.x, y[i] = p.y, z[i] = p.z, rows[i] = point.row;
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

  template <bool kDistorts>
  void project(const MapCamera& view) {
    PR_LANES_ARE_INDEPENDENT
    for (size_t i = 0; i < size; ++i) {
      const Projected q = view.of_anchored<kDistorts>({x[i], y[i], z[i]});
      const bool is_seen = view.projection.sees(q);
      const uint32_t pixel = view.projection.index({is_seen ? q.u : 0, is_seen ? q.v : 0, 0});
      pixels[i] = is_seen ? pixel : kUnseen;
      depths[i] = bits_of(q.depth);
    }
  }

  void keep_seen(Cell* image) {
    size_t kept = 0;
    for (size_t i = 0; i < size; ++i) {
      const uint32_t pixel = pixels[i];
      __builtin_prefetch(image + (pixel != kUnseen ? pixel : 0), 1);
      pixels[kept] = pixel, cells[kept] = make_cell(depths[i], rows[i]);
      kept += pixel != kUnseen ? 1 : 0;
    }
    size = kept;
  }

  void draw_alone(Cell* image) const {
    for (size_t i = 0; i < size; ++i) image[pixels[i]] = lesser(cells[i], image[pixels[i]]);
  }

  void draw_shared(Cell* image) {
    size_t kept = 0;
    for (size_t i = 0; i < size; ++i) {
      const uint32_t pixel = pixels[i];
      const Cell cell = cells[i];
      pixels[kept] = pixel, cells[kept] = cell;
      kept += cell < atomic_load(image + pixel) ? 1 : 0;
    }
    for (size_t i = 0; i < kept; ++i) atomic_min(image + pixels[i], cells[i]);
  }
};

}  // namespace

void draw_rows(const PointList& points, size_t first, size_t end, const MapCameras& view, bool shared,
               Cell* cells) {
  with_kinds(points, view, [&](auto zero, auto distorts) {
    vectorised([&] {
      const MapCamera own = view[0];
      PointRun run;
      for (size_t start = first; start < end; start += kRunPoints) {
        run.size = lesser(kRunPoints, end - start);
        run.read<decltype(zero)>(points, start, own.projection.anchor);
        run.project<decltype(distorts)::value>(own);
        run.keep_seen(cells);
        shared ? run.draw_shared(cells) : run.draw_alone(cells);
      }
    });
  });
}

}  // namespace pixelrace
