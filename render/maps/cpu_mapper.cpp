#include "render/maps/cpu_mapper.hpp"

#include <vector>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/maps/reach.hpp"
#include "render/cloud/spatial_order.hpp"

namespace pixelrace {
namespace {

template <class Work>
void share_out(size_t count, size_t grain, bool among_cores, const Work& work) {
  among_cores&& count > grain ? parallel_ranges(count, grain, work) : work(size_t{0}, count);
}

void draw_groups(const MapPoints& points, size_t begin, size_t end, const MapCameras& view, bool shared,
                 Cell* cells) {
  draw_rows(points, begin * kGroupPoints, lesser<size_t>(end * kGroupPoints, points.list.count), view, shared,
            cells);
}

/// Each band of rows has one core, which then needs no atomics. A group that could land in more than two of
/// them is drawn afterwards, by whichever core is free.
void draw_sorted(const MapPoints& points, const MapCameras& view, Cell* cells, size_t cores) {
  const Projection& projection = view[0].projection;
  const PixelRect& rect = projection.rect;
  const int band_rows = blocks_for(rect.height(), cores > 1 ? 4 * cores : 1);
  const int band_count = blocks_for(rect.height(), band_rows);
  struct Bands {
    int first = 0, last = -1;
  };
  std::vector<Bands> reached(points.groups());
  share_out(reached.size(), 1024, cores > 1, [&](size_t begin, size_t end) {
    const auto band_of = [&](double v, double if_unknown) {
      return static_cast<int>(
          clamped(std::isnan(v) ? if_unknown : (v - rect.top) / band_rows, 0.0, band_count - 1.0));
    };
    for (size_t group = begin; group < end; ++group) {
      const ScreenBounds reach(projection, points.bounds[group]);
      if (reach.misses(rect, view.distort)) continue;
      const bool is_known = reach.is_in_front() && !view.distort;
      reached[group] = is_known ? Bands{band_of(reach.v.from, 0), band_of(reach.v.to, band_count)}
                                : Bands{0, band_count - 1};
    }
  });
  std::vector<std::vector<uint32_t>> in_band(band_count);
  std::vector<uint32_t> wide;
  for (uint32_t group = 0; group < reached.size(); ++group) {
    const auto [first, last] = reached[group];
    if (last - first > 1) wide.push_back(group);
    for (int band = first; band <= last && last - first <= 1; ++band) in_band[band].push_back(group);
  }
  share_out(band_count, 1, cores > 1, [&](size_t begin, size_t end) {
    for (size_t band = begin; band < end; ++band) {
      MapCameras cut{.only = view[0], .distort = view.distort};
      PixelRect& rows = cut.only.projection.rect;
      rows.top += band * band_rows;
      rows.bottom = lesser(rows.top + band_rows, rect.bottom);
      for (const uint32_t group : in_band[band])
        draw_groups(points, group, group + 1, cut, false, cells + rect.index(rect.left, rows.top));
    }
  });
  share_out(wide.size(), 4, cores > 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) draw_groups(points, wide[i], wide[i] + 1, view, true, cells);
  });
}

/// Leaves each pixel's nearest point in `cells`.
void draw_image(const MapPoints& points, const MapCameras& view, Cell* cells, size_t cores) {
  share_out(view.rect.area(), 1 << 16, cores > 1,
            [&](size_t begin, size_t end) { std::fill(cells + begin, cells + end, kEmptyCell); });
  if (points.bounds != nullptr) return draw_sorted(points, view, cells, cores);
  constexpr size_t kGrain = 16;
  const bool shared = cores > 1 && points.groups() > kGrain;
  share_out(points.groups(), kGrain, shared,
            [&](size_t begin, size_t end) { draw_groups(points, begin, end, view, shared, cells); });
}

void resolve_cells(Cell* cells, float* depths, size_t count, bool among_cores) {
  share_out(count, 1 << 16, among_cores, [&](size_t begin, size_t end) {
    vectorised([=] {
      for (size_t i = begin; i < end; ++i) {
        depths[i] = depth_in(cells[i]);
        cells[i] = index_in(cells[i]);
      }
    });
  });
}

class CpuMapper final : public Mapper {
 public:
  int device() const override { return kHostDevice; }
  MapperMemory scratch(size_t bytes) override { return lasting(bytes); }
  MapperMemory lasting(size_t bytes) override {
    return {allocate_big(bytes), [bytes](void* memory) { free_big(memory, bytes); }};
  }
  void fill(void* memory, uint8_t value, size_t bytes) override {
    std::fill_n(static_cast<uint8_t*>(memory), bytes, value);
  }
  void upload(void* to, const void* from, size_t bytes) override { download(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override {
    std::copy_n(static_cast<const uint8_t*>(from), bytes, static_cast<uint8_t*>(to));
  }
  void finish() override {}
  bool is_capturing() const override { return false; }

  void run(const MapPass& any_pass) override {
    const auto run_one = [&](const auto& pass) {
      share_out(pass.count, 256, cores_ > 1, [&](size_t begin, size_t end) {
        vectorised([&] {
          const auto own = pass;
          for (size_t i = begin; i < end; ++i) own(i);
        });
      });
    };
    std::visit(run_one, any_pass);
  }

  MapperMemory spatial_order(const Point* points, uint32_t count) override {
    const auto order =
        std::make_shared<BigArray<uint32_t>>(pixelrace::spatial_order({points, count}, glm::dvec3(1)));
    return {order, order->data()};
  }

  void draw(const MapPoints& points, const MapCameras& views, Cell* cells, float* depths) override {
    const size_t area = views.rect.area();
    // A core with an image to itself needs no atomics.
    const bool image_each = views.count >= 2 * cores_ || views.count == cores_;
    const bool shares_images = cores_ > 1 && !image_each;
    share_out(views.count, 1, cores_ > 1 && image_each, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        MapPoints own = points;
        if (i > 0) own.checksums = nullptr;
        draw_image(own, views.part(i, 1), cells + i * area, shares_images ? cores_ : 1);
        if (depths != nullptr) resolve_cells(cells + i * area, depths + i * area, area, shares_images);
      }
    });
  }

  void resolve(Cell* cells, float* depths, size_t count) override {
    resolve_cells(cells, depths, count, cores_ > 1);
  }

 private:
  size_t cores_ = usable_cores();
};

}  // namespace

std::unique_ptr<Mapper> make_cpu_mapper() { return std::make_unique<CpuMapper>(); }

}  // namespace pixelrace
