// Frames that take long: their pieces, cancelling them, and drawing beside the window.
#include <future>
#include <thread>

#include "render/cloud/demos.hpp"
#include "tests/render/oracle.hpp"

namespace pixelrace {
namespace {

using LongWork = BackendTest;
ON_BOTH_BACKENDS(LongWork);

Scene with_large_points(DepthTest test) {
  Scene scene = plain_scene();
  scene.depth_test = test;
  scene.look.point_size = Auto<1>::of({64});
  return scene;
}

TEST_P(LongWork, IsCutIntoPiecesWithoutChangingThePicture) {
  // On a GPU these take several launches each; the CPU's pieces are far smaller.
  const ModelPtr model = demo_model(Demo::kKnot, on_cpu() ? 3000 : 700'000);
  const Size size = on_cpu() ? Size{200, 150} : Size{1280, 720};
  renderer().draw(with_large_points(kAtomicTest), model, size);
  const Raster<Cell> spread = renderer().cells();
  Scene scene = with_large_points(test_named("two-pass"));
  scene.lab.block_size = 77;
  renderer().draw(scene, model, size);
  EXPECT_TRUE(same(renderer().cells(), spread));
}

TEST_P(LongWork, StopsWhenCancelledAndLeavesTheRendererSound) {
  Engine engine(on_cpu() ? BackendChoice::kCpu : BackendChoice::kCuda);
  const ModelPtr model = demo_model(Demo::kKnot, on_cpu() ? 500'000 : 20'000'000);
  const Image before = engine.renderer().render(plain_scene(), model, {640, 360});
  for (const DepthTest test : {kNaiveTest, test_named("cas")}) {
    engine.renderer().draw({.depth_test = test}, model, {16, 9});  // stages the points
    Progress progress;
    progress.begin("Drawing", 1);
    auto frame = std::async(std::launch::async, [&] {
      engine.run(progress, [&](Renderer& drawer) {
        drawer.draw(with_large_points(test), model, {640, 360});
      });
    });
    while (progress.fraction() == 0) std::this_thread::yield();
    progress.cancel();
    EXPECT_THROW(frame.get(), Cancelled) << name_of(test);
  }
  EXPECT_TRUE(same(engine.renderer().render(plain_scene(), model, {640, 360}), before));
}

TEST_P(LongWork, AnExportSharesTheWindowsCloudAndOutlivesItsRenderer) {
  const ModelPtr model = demo_model(Demo::kKnot, 5000);
  auto window = std::make_unique<Renderer>(new_backend());
  const Image shown = window->render(plain_scene(), model, {64, 48});
  const uint8_t* resident = window->rasteriser().residency().fetch(0).clusters.positions;
  Residency& residency = renderer().rasteriser().residency();
  residency.offer(window->rasteriser().residency().gpu_tiles());
  EXPECT_TRUE(same(renderer().render(plain_scene(), model, {64, 48}), shown));
  window.reset();
  EXPECT_TRUE(same(renderer().render(plain_scene(), model, {64, 48}), shown));
  EXPECT_EQ(residency.fetch(0).clusters.positions, resident);
}

}  // namespace
}  // namespace pixelrace
