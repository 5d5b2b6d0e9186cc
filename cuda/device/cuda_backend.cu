#include <array>
#include <cstdio>

#include "cuda/device/built_in_tests.hpp"
#include "cuda/device/cluster_drawer.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/device/staging.hpp"
#include "cuda/device/user_kernel_runner.hpp"
#include "cuda/tuned/baseline.cuh"

namespace pixelrace {
namespace {

__global__ void probe_kernel() {}

std::string gigabytes(size_t bytes) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2f GB", static_cast<double>(bytes) / 1e9);
  return text.data();
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const GpuInfo& gpu)
      : Backend({.name = "cuda",
                 .device = gpu.name,
                 .memory = gpu.device,
                 .simulates_races = false,
                 .frames_are_cheap = true,
                 .live_points = 20'000'000}),
        stream_(gpu.device),
        clusters_(*this, stream_) {
    for (cudaEvent_t& event : events_) check(cudaEventCreate(&event), "creating a timer");
  }
  ~CudaBackend() override {
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
  }

  size_t free_memory() override { return memory_figures().first; }
  void require_memory(size_t bytes, const std::string& purpose) override {
    const auto [free, total] = memory_figures();
    if (bytes <= free) return;
    throw DeviceMemoryError(purpose + " needs " + gigabytes(bytes) + " of GPU memory, but " +
                            abilities().device + " has " + gigabytes(free) + " free of " + gigabytes(total));
  }

  void* allocate(size_t bytes) override {
    stream_.select_device();
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      require_memory(bytes, "a buffer");
    }
    check(status, "allocating memory");
    return memory;
  }

  void release(void* memory, size_t /*bytes*/) noexcept override {
    user_kernels_.let_go_of(memory);
    cudaFree(memory);
  }

  void fill(void* memory, uint8_t value, size_t bytes) override {
    check(cudaMemsetAsync(memory, value, bytes, stream_.use()), "clearing a buffer");
  }
  void upload(void* to, const void* from, size_t bytes) override {
    progress().check();
    staging_.upload(to, from, bytes);
  }
  void download(void* to, const void* from, size_t bytes) override { staging_.download(to, from, bytes); }

  void paint(const PixelKernel& kernel, int width, int height, Rgba* pixels) override {
    launch_pixel_kernel(kernel,
                        [&](const auto& body) { launch_paint(stream_, body, width, height, pixels); });
  }
  void run(const PixelPass& pass) override {
    std::visit([this](const auto& body) { launch_pixels(stream_, progress(), body); }, pass);
  }
  void run(const IndexPass& pass) override {
    std::visit([this](const auto& body) { launch_indices(stream_, progress(), body, 256); }, pass);
  }

  std::string draw_fragments(const DrawFragments& draw) override {
    if (draw.test != kOwnTest) {
      launch_built_in_test(stream_, draw);
      return {};
    }
    return without_idle_time(user_kernels_.run(draw, progress())).printed;
  }
  UserKernelResult run_user_kernel(const UserKernelCall& call) override {
    return without_idle_time(user_kernels_.run(call, progress()));
  }

  void draw_clusters(const TileBatch& batch, Cell* cells, bool clears) override {
    clusters_.draw(batch, cells, clears);
  }
  void sum_front_points(const TileBatch& batch, const Cell* centres, ColourSum* sums) override {
    clusters_.sum_front_points(batch, centres, sums);
  }

  void draw_baseline(const Point* points, size_t count, const Projection& projection, Cell* cells) override {
    baseline_kernel<<<blocks_for(count, 256), 256, 0, stream_.use()>>>(points, count, projection, cells);
    check(cudaGetLastError(), "launching the baseline");
  }

  void start_timing() override {
    marks_ = 0;
    idle_ms_ = {};
    check(cudaEventRecord(events_[0], stream_.use()), "starting a timer");
  }
  void mark(const char* name) override {
    if (marks_ == kMaxMarks) return;
    times_[marks_++].name = name;
    check(cudaEventRecord(events_[marks_], stream_.use()), "marking a pass");
  }
  std::span<const PassTime> finish() override {
    stream_.wait("running the kernels");
    for (size_t i = 0; i < marks_; ++i) {
      float ms = 0;
      check(cudaEventElapsedTime(&ms, events_[i], events_[i + 1]), "reading a timer");
      times_[i].ms = greater(ms - idle_ms_[i], 0.0);
    }
    return {times_.data(), marks_};
  }

 private:
  UserKernelResult without_idle_time(UserKernelRunner::Outcome outcome) {
    if (marks_ < kMaxMarks) idle_ms_[marks_] += outcome.idle_ms;
    return outcome;
  }

  /// Free, and in all.
  std::pair<size_t, size_t> memory_figures() const {
    stream_.select_device();
    size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return {free, total};
  }

  Stream stream_;
  Staging staging_{stream_, 8 << 20};
  UserKernelRunner user_kernels_{stream_};
  ClusterDrawer clusters_;
  std::array<cudaEvent_t, kMaxMarks + 1> events_{};
  std::array<PassTime, kMaxMarks> times_{};
  std::array<double, kMaxMarks> idle_ms_{};
  size_t marks_ = 0;
};

}  // namespace

void run_probe(const Stream& stream) {
  constexpr const char* kDoing = "trying a kernel";
  probe_kernel<<<1, 1, 0, stream.use()>>>();
  check(cudaGetLastError(), kDoing);
  stream.wait(kDoing);
}

std::unique_ptr<Backend> make_cuda_backend() { return std::make_unique<CudaBackend>(usable_gpu()); }

}  // namespace pixelrace
