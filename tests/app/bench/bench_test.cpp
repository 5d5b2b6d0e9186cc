#include "app/bench/frames.hpp"
#include "app/bench/loading.hpp"
#include "render/cloud/demos.hpp"
#include "render/cpu/cpu_backend.hpp"
#include "tests/app/support.hpp"
#include "tests/render/forwarding_backend.hpp"

namespace pixelrace {
namespace {

using LoadBenchmark = InScratchFolder;

TEST_F(LoadBenchmark, LoadsFourFormatsAndTidiesUp) {
  std::filesystem::create_directory("bench");
  setenv("TMPDIR", "bench", 1);
  const std::vector<LoadTiming> timings = time_loading(1000);
  unsetenv("TMPDIR");
  ASSERT_EQ(timings.size(), 4U);
  for (const LoadTiming& timing : timings) EXPECT_EQ(timing.points, 1000U);
  EXPECT_EQ(timings[2].file_bytes, 26227U);
  EXPECT_TRUE(std::filesystem::is_empty("bench"));
}

TEST(Reference, PassesTheKernelsAndCatchesOneWrongPixel) {
  Renderer renderer(make_cpu_backend());
  for (const SceneKind kind : {SceneKind::kLine, SceneKind::kRipple}) {
    const Scene scene{.kind = kind, .time = 0.3};
    Image image = renderer.render(scene, nullptr, {321, 123});
    EXPECT_TRUE(follows_its_formula(scene, image));
    image.at(3, 4) ^= 0x808080;
    EXPECT_FALSE(follows_its_formula(scene, image));
  }
}

TEST(FrameBenchmark, CallsARowInexactWhenItsBaselineDrawsNothing) {
  struct IdleBaseline : ForwardingBackend {
    using ForwardingBackend::ForwardingBackend;
    void draw_baseline(const Point* /*points*/, size_t /*count*/, const Projection& /*projection*/,
                       Cell* /*cells*/) override {}
  };
  Renderer renderer(std::make_unique<IdleBaseline>(make_cpu_backend()));
  Progress progress;
  const ModelPtr model = prepare(build_cloud(generate(Demo::kTerrain, 4096), false, progress), {}, progress);
  std::vector<bool> exact;
  benchmark_cloud(renderer, model, "terrain", landscape_side(4096), {64, 36}, 1,
                  [&](const BenchmarkRow& row) { exact.push_back(row.exact); });
  EXPECT_EQ(exact, std::vector<bool>(3, false));
}

}  // namespace
}  // namespace pixelrace
