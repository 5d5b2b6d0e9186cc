#include "render/maps/cpu_mapper.hpp"

#include "cuda/base/vector_dispatch.hpp"
#include "render/cloud/spatial_order.hpp"
#include "render/maps/cpu_image.hpp"

namespace pixelrace {
namespace {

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
