#include "app/bench/checker.hpp"

#include "app/bench/memory.hpp"
#include "cuda/emulator/compiler/compiler.hpp"
#include "cuda/emulator/explore/lockstep/lockstep_executor.hpp"

namespace pixelrace {
namespace {

constexpr const char* kTimedKernels = R"cuda(
__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float as[16][16], bs[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int tile = 0; tile < n / 16; ++tile) {
    as[y][x] = a[row * n + tile * 16 + x];
    bs[y][x] = b[(tile * 16 + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void saxpy(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i] + y[i];
}

__device__ unsigned shuffled(unsigned i, unsigned n) {
  i = i * 2654435761u % n;
  return (i ^ i >> 11) * 40503u % n;
}

__global__ void scatter(const float* x, float* y, int n) {
  unsigned i = shuffled(blockIdx.x * blockDim.x + threadIdx.x, n);
  y[shuffled(i, n)] = x[i];
}
)cuda";

/// Small whole numbers keep every sum exact.
float input_at(size_t index) { return static_cast<float>(index % 7); }

struct TimedLaunch {
  const char *kernel, *unit;
  uint64_t work;
  emu::Dimensions grid, block;
  size_t buffers, elements;
  uint32_t n;
  /// Says whether the last buffer is right.
  std::function<bool(const float*)> is_right;
};

CheckerTiming time_launch(const emu::ModulePtr& module, const TimedLaunch& timed) {
  Progress progress;
  emu::Device device;
  device.load(module);
  emu::Launch launch{module->find(timed.kernel), timed.grid, timed.block};
  std::vector<std::vector<float>> buffers(timed.buffers);
  for (std::vector<float>& buffer : buffers) {
    buffer.resize(timed.elements);
    for (size_t index = 0; index < buffer.size(); ++index) buffer[index] = input_at(index);
    const std::span bytes(reinterpret_cast<uint8_t*>(buffer.data()), buffer.size() * sizeof(float));
    emu::append_aligned(launch.arguments, device.allocate({.borrowed = bytes}));
  }
  emu::append_aligned(launch.arguments, timed.n);
  launch.check();

  const PrivateMemoryPeak peak;
  const uint64_t bytes_before = private_bytes();
  const Stopwatch watch;
  emu::UnwrittenValues origins;
  emu::LockstepExecutor executor(device, origins, progress);
  executor.begin(launch);
  const bool is_clean =
      executor.resume() == emu::LockstepExecutor::Outcome::kEnded && executor.take_findings().empty();
  const double ms = watch.ms();
  const auto more_bytes =
      static_cast<double>(std::max({peak.bytes(), private_bytes(), bytes_before}) - bytes_before);
  return {timed.kernel,
          timed.unit,
          timed.work,
          ms,
          more_bytes / static_cast<double>(timed.buffers * timed.elements * sizeof(float)),
          is_clean && timed.is_right(buffers.back().data())};
}

template <class Test>
bool holds_below(size_t count, const Test& test) {
  for (size_t index = 0; index < count; ++index) {
    if (!test(index)) return false;
  }
  return true;
}

}  // namespace

std::vector<CheckerTiming> benchmark_checker(uint32_t side, uint32_t saxpy_threads,
                                             uint32_t scatter_threads) {
  const emu::ModulePtr module =
      emu::compile({emu::source_from(kTimedKernels), "", emu::Build::kAsWritten}, Progress()).module;
  const auto is_the_product = [side](const float* c) {
    return holds_below(side, [&](size_t row) {
      std::vector<float> sums(side);
      for (size_t k = 0; k < side; ++k) {
        for (size_t column = 0; column < side; ++column)
          sums[column] += input_at(row * side + k) * input_at(k * side + column);
      }
      return std::equal(sums.begin(), sums.end(), c + row * side);
    });
  };
  const auto is_saxpy = [n = saxpy_threads](const float* y) {
    return holds_below(n, [&](size_t i) { return y[i] == 3 * input_at(i); });
  };
  const auto is_scattered = [n = scatter_threads](const float* y) {
    return holds_below(n, [&](size_t i) {
      const size_t spread = i * 2654435761U % n;
      return y[(spread ^ spread >> 11) * 40503 % n] == input_at(i);
    });
  };
  return {time_launch(module, {"product",
                               "multiply-adds",
                               uint64_t{side} * side * side,
                               {side / 16, side / 16},
                               {16, 16},
                               3,
                               size_t{side} * side,
                               side,
                               is_the_product}),
          time_launch(module, {"saxpy", "threads", saxpy_threads, saxpy_threads / 256, 256, 2, saxpy_threads,
                               saxpy_threads, is_saxpy}),
          time_launch(module, {"scatter", "threads", scatter_threads, scatter_threads / 256, 256, 2,
                               scatter_threads, scatter_threads, is_scattered})};
}

}  // namespace pixelrace
