#pragma once

#include <memory>

#include "cuda/device/backend.hpp"

namespace pixelrace {

/// Passes everything on to another back end, for a test to change one thing.
class ForwardingBackend : public Backend {
 public:
  explicit ForwardingBackend(std::unique_ptr<Backend> inner)
      : Backend(inner->abilities()), inner_(std::move(inner)) {}
  ForwardingBackend(std::unique_ptr<Backend> inner, Abilities abilities)
      : Backend(std::move(abilities)), inner_(std::move(inner)) {}

  void* allocate(size_t bytes) override { return inner_->allocate(bytes); }
  void release(void* memory, size_t bytes) noexcept override { inner_->release(memory, bytes); }
  void require_memory(size_t bytes, const std::string& purpose) override {
    inner_->require_memory(bytes, purpose);
  }
  size_t free_memory() override { return inner_->free_memory(); }
  void fill(void* memory, uint8_t value, size_t bytes) override { inner_->fill(memory, value, bytes); }
  void upload(void* to, const void* from, size_t bytes) override { inner_->upload(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override { inner_->download(to, from, bytes); }
  void paint(const PixelKernel& kernel, int width, int height, Rgba* pixels) override {
    inner_->paint(kernel, width, height, pixels);
  }
  void run(const PixelPass& pass) override { inner_->run(pass); }
  void run(const IndexPass& pass) override { inner_->run(pass); }
  std::string draw_fragments(const DrawFragments& draw) override { return inner_->draw_fragments(draw); }
  UserKernelResult run_user_kernel(const UserKernelCall& call) override {
    return inner_->run_user_kernel(call);
  }
  void draw_clusters(const TileBatch& batch, Cell* cells, bool clears) override {
    inner_->draw_clusters(batch, cells, clears);
  }
  void sum_front_points(const TileBatch& batch, const Cell* centres, ColourSum* sums) override {
    inner_->sum_front_points(batch, centres, sums);
  }
  void draw_baseline(const Point* points, size_t count, const Projection& projection, Cell* cells) override {
    inner_->draw_baseline(points, count, projection, cells);
  }
  void start_timing() override { inner_->start_timing(); }
  void mark(const char* name) override { inner_->mark(name); }
  std::span<const PassTime> finish() override { return inner_->finish(); }

 private:
  std::unique_ptr<Backend> inner_;
};

}  // namespace pixelrace
