#include "cuda/device/built_in_tests.hpp"

#include <cstring>

namespace pixelrace {
namespace built_in {

#include "cuda/kernels/depth/frame.cuh"

struct BuiltIn {
  std::string_view file;
  void (*draw)(Frame), (*draw2)(Frame), (*finish)(Frame);
};

#include "generated/depth_kernels.inc"

}  // namespace built_in

void launch_built_in_test(const Stream& stream, const DrawFragments& draw) {
  built_in::Frame frame{};
  static_assert(sizeof frame == sizeof draw.frame);
  std::memcpy(&frame, &draw.frame, sizeof frame);
  const auto launch = [&](void (*kernel)(built_in::Frame), int threads) {
    if (kernel == nullptr || threads == 0) return;
    kernel<<<blocks_for(threads, draw.block_size), draw.block_size, 0, stream.use()>>>(frame);
    check(cudaGetLastError(), "launching a depth test");
  };
  for (const built_in::BuiltIn& test : built_in::kBuiltIns) {
    if (test.file != facts_of(draw.test).file) continue;
    launch(test.draw, frame.n);
    launch(test.draw2, frame.n);
    launch(test.finish, frame.pixels);
  }
}

}  // namespace pixelrace
