// A steady frame allocates nothing. This file replaces operator new for the whole test program.
#include <atomic>
#include <cstdlib>
#include <functional>
#include <new>

#include "render/camera/navigation.hpp"
#include "tests/render/forwarding_backend.hpp"
#include "tests/render/support.hpp"

#if defined(__SANITIZE_ADDRESS__)
#define ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ADDRESS_SANITIZER
#endif
#endif

namespace {
std::atomic<size_t> host_allocations{0};
}  // namespace

#ifndef ADDRESS_SANITIZER
// The array and nothrow forms call these. Inlined, they would look mismatched to the compiler.
[[gnu::noinline]] void* operator new(size_t bytes, std::align_val_t alignment) {
  ++host_allocations;
  const auto unit = static_cast<size_t>(alignment);
  void* memory = std::aligned_alloc(unit, (bytes / unit + 1) * unit);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void* operator new(size_t bytes) {
  return operator new (bytes, std::align_val_t{alignof(std::max_align_t)});
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
#endif

namespace pixelrace {
namespace {

struct Ledger {
  size_t allocations = 0, bytes_held = 0;
};

class CountingBackend final : public ForwardingBackend {
 public:
  CountingBackend(std::unique_ptr<Backend> inner, Ledger& ledger)
      : ForwardingBackend(std::move(inner)), ledger_(ledger) {}

  void* allocate(size_t bytes) override {
    ++ledger_.allocations;
    ledger_.bytes_held += bytes;
    return ForwardingBackend::allocate(bytes);
  }
  void release(void* memory, size_t bytes) noexcept override {
    ledger_.bytes_held -= bytes;
    ForwardingBackend::release(memory, bytes);
  }

 private:
  Ledger& ledger_;
};

std::vector<Scene> every_kind_of_frame() {
  std::vector<Scene> scenes{
      {.kind = SceneKind::kLine},
      {.kind = SceneKind::kRipple},
      {.camera = {.is_fisheye = true}},
      {.colouring = {"depth"}, .look = {.shading = Shading::kEyeDome, .quality = Quality::kHigh}}};
  for (size_t test = 0; test < kBuiltInTests; ++test)
    scenes.push_back({.depth_test = static_cast<DepthTest>(test)});
  for (size_t view = 0; view < kLabViewNames.size(); ++view) {
    scenes.push_back({.depth_test = kNaiveTest,
                      .lab = {.view = static_cast<LabView>(view), .order = static_cast<PointOrder>(view)}});
  }
  return scenes;
}

class AllocationTest : public BackendTest {
 protected:
  /// Warms up on each scene, then orbits and zooms; `counter` must not move.
  static void expect_steady(Renderer& renderer, const std::function<size_t()>& counter) {
    constexpr Size kSize{200, 240};
    const ModelPtr model = demo_model(Demo::kKnot, 20'000);
    const size_t at_start = counter();
    int index = 0;
    for (Scene& scene : every_kind_of_frame()) {
      renderer.draw(scene, model, kSize, {.check = true});
      Camera camera = resolve_camera(scene.camera, *model, kSize);
      const size_t warm = counter();
      for (uint64_t run = 1; run <= 4; ++run) {
        orbit(camera, 20, 5);
        zoom_toward(camera, scene.camera, camera.target(), 1.3);
        store_pose(camera, scene.camera);
        scene.time += 0.1;
        renderer.draw(scene, model, kSize, {.check = true, .run = run});
      }
      EXPECT_EQ(counter() - warm, 0U) << "scene " << index;
      ++index;
    }
    EXPECT_GT(counter(), at_start) << "the counter missed the first frames";
  }
};
ON_BOTH_BACKENDS(AllocationTest);

TEST_P(AllocationTest, ASteadyFrameNeverCallsOperatorNew) {
#ifdef ADDRESS_SANITIZER
  GTEST_SKIP() << "AddressSanitizer needs its own operator new";
#endif
  expect_steady(renderer(), [] { return host_allocations.load(); });
}

TEST_P(AllocationTest, ASteadyFrameAsksTheBackendForNothingAndAllIsGivenBack) {
  Ledger ledger;
  {
    Renderer renderer(std::make_unique<CountingBackend>(new_backend(), ledger));
    expect_steady(renderer, [&] { return ledger.allocations; });
  }
  EXPECT_EQ(ledger.bytes_held, 0U);
}

}  // namespace
}  // namespace pixelrace
