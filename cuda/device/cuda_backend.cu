#include <array>
#include <cstdio>

#include "cuda/device/cluster_drawer.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/tuned/baseline.cuh"

namespace pixelrace {
namespace {

/// Runs the very depth tests that draw the cloud. The colour is the thread's number.
template <void (*kTest)(Target, Fragment)>
__global__ void contest_kernel(Contest contest) {
  const uint32_t round = contest.across_blocks ? blockIdx.x / Contest::kThreads : blockIdx.x;
  const uint32_t thread = contest.across_blocks ? blockIdx.x % Contest::kThreads : threadIdx.x;
  kTest(contest.target, Fragment{round, contest.depths[round * Contest::kThreads + thread], thread});
}

std::string gigabytes(size_t bytes) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2f GB", static_cast<double>(bytes) / 1e9);
  return text.data();
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::string device_name) : device_name_(std::move(device_name)), clusters_(*this) {
    for (cudaEvent_t& event : events_) check(cudaEventCreate(&event), "creating a timer");
  }
  ~CudaBackend() override {
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
  }

  bool is_cpu() const override { return false; }
  const std::string& device_name() const override { return device_name_; }

  void require_memory(size_t bytes, const std::string& purpose) override {
    size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    if (bytes <= free) return;
    throw DeviceMemoryError(purpose + " needs " + gigabytes(bytes) + " of GPU memory, but " + device_name_ +
                            " has " + gigabytes(free) + " free of " + gigabytes(total));
  }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      require_memory(bytes, "a buffer");
    }
    check(status, "allocating memory");
    return memory;
  }

  void release(void* memory, size_t /*bytes*/) noexcept override { cudaFree(memory); }

  void fill(void* memory, uint8_t value, size_t bytes) override {
    check(cudaMemsetAsync(memory, value, bytes, kStream), "clearing a buffer");
  }
  void upload(void* to, const void* from, size_t bytes) override {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "copying to the GPU");
  }
  void download(void* to, const void* from, size_t bytes) override {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "copying from the GPU");
  }

  void paint(const PixelKernel& kernel, int width, int height, Rgba* pixels) override {
    launch_pixel_kernel(kernel, [&](const auto& body) { launch_paint(body, width, height, pixels); });
  }
  void run(const PixelPass& pass) override {
    std::visit([](const auto& body) { launch_pixels(body); }, pass);
  }
  void run(const IndexPass& pass) override {
    std::visit([](const auto& body) { launch_indices(body, 256); }, pass);
  }

  void draw_points(DepthTest test, const DrawPoints& draw) override {
    const auto launch = [&](const auto& pass) { launch_indices(pass, draw.block_size); };
    if (test == DepthTest::kNone) return launch(DrawWith<no_test>{draw});
    if (test == DepthTest::kNaive) return launch(DrawWith<naive_test>{draw});
    if (test == DepthTest::kVolatile) return launch(DrawWith<volatile_test>{draw});
    if (test == DepthTest::kAtomicDepth) return launch(DrawWith<atomic_depth_test>{draw});
    launch_exact_test(test, draw, launch);
  }

  void draw_clusters(const ClusterArrays& clusters, const Projection& projection, Cell* cells) override {
    clusters_.draw(clusters, projection, cells);
  }

  void draw_baseline(const Point* points, size_t count, const Projection& projection, Cell* cells) override {
    baseline_kernel<<<blocks_for(count, 256), 256, 0, kStream>>>(points, count, projection, cells);
    check(cudaGetLastError(), "launching the baseline");
  }

  void run_contest(const Contest& contest) override {
    const unsigned blocks = contest.rounds * (contest.across_blocks ? Contest::kThreads : 1);
    const unsigned threads = contest.across_blocks ? 1 : Contest::kThreads;
    const auto kernel = contest.atomic ? contest_kernel<depth_pass> : contest_kernel<naive_test>;
    kernel<<<blocks, threads, 0, kStream>>>(contest);
    check(cudaGetLastError(), "launching the five threads");
  }

  void start_timing() override {
    marks_ = 0;
    check(cudaEventRecord(events_[0], kStream), "starting a timer");
  }
  void mark(const char* name) override {
    if (marks_ == kMaxMarks) return;
    times_[marks_++].name = name;
    check(cudaEventRecord(events_[marks_], kStream), "marking a pass");
  }
  std::span<const PassTime> finish() override {
    check(cudaStreamSynchronize(kStream), "running the kernels");
    for (size_t i = 0; i < marks_; ++i) {
      float ms = 0;
      check(cudaEventElapsedTime(&ms, events_[i], events_[i + 1]), "reading a timer");
      times_[i].ms = ms;
    }
    return {times_.data(), marks_};
  }

 private:
  std::string device_name_;
  ClusterDrawer clusters_;
  std::array<cudaEvent_t, kMaxMarks + 1> events_{};
  std::array<PassTime, kMaxMarks> times_{};
  size_t marks_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend() {
  const GpuInfo gpu = query_gpu();
  if (!gpu.problem.empty()) throw Error(gpu.problem);
  return std::make_unique<CudaBackend>(gpu.name);
}

}  // namespace pixelrace
