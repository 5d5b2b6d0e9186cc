#include "app/state/workbench.hpp"

#include <thread>

#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Bench : public InScratchFolder {
 protected:
  void open(const std::string& file) {
    bench_.open({file});
    settle();
  }
  void settle() {
    for (bench_.update(); bench_.loading() != nullptr; bench_.update()) std::this_thread::yield();
    bench_.commit();
  }
  Workbench bench_;
};

TEST_F(Bench, AFailedLoadKeepsTheSceneAndSaysWhy) {
  open("three.ply");
  const Scene before = bench_.scene;
  write("bad.las", "not a LAS file");
  open("bad.las");
  EXPECT_EQ(bench_.scene, before);
  EXPECT_EQ(bench_.model()->cloud->size(), 3U);
  ASSERT_EQ(bench_.notices.list().size(), 1U);
  EXPECT_NE(bench_.notices.list()[0].text.find("bad.las"), std::string::npos);
  EXPECT_EQ(bench_.preferences.recent, std::vector{std::filesystem::absolute("three.ply").string()});
}

TEST_F(Bench, ACancelledLoadKeepsTheSceneQuietly) {
  open("three.ply");
  bench_.open_demo(Demo::kForest);
  bench_.loading()->cancel();
  settle();
  EXPECT_EQ(bench_.model()->cloud->size(), 3U);
  EXPECT_EQ(bench_.scene.source.inputs.size(), 1U);
  EXPECT_TRUE(bench_.notices.list().empty());
}

TEST_F(Bench, ALoadGivenUpAfterAFailedFrameIsNotRemembered) {
  open("three.ply");
  bench_.mark_drawn();
  write("other.xyz", "0 0 0\n1 1 1\n");
  bench_.open({"other.xyz"});
  bench_.scene.depth_test = DepthTest::kLock;
  ASSERT_TRUE(bench_.return_to_drawn());
  bench_.scene.colouring.by = "height";
  settle();
  EXPECT_EQ(bench_.preferences.recent, std::vector{std::filesystem::absolute("three.ply").string()});
}

TEST_F(Bench, UndoAndRedoBringBackSettingsAndColours) {
  open("three.ply");
  bench_.scene.colouring.by = "height";
  settle();
  EXPECT_EQ(bench_.model()->paint.field, "height");
  bench_.undo();
  settle();
  EXPECT_EQ(bench_.model()->paint.field, "rgb");
  bench_.redo();
  settle();
  EXPECT_EQ(bench_.model()->paint.field, "height");
  EXPECT_FALSE(bench_.can_redo());
}

TEST_F(Bench, AFieldThatTheCloudLacksIsTakenBack) {
  open("three.ply");
  bench_.scene.colouring.by = "intensity";
  settle();
  EXPECT_EQ(bench_.scene.colouring.by, "auto");
  EXPECT_EQ(bench_.notices.list().size(), 1U);
}

TEST_F(Bench, ALessonStopsAtItsEnds) {
  open(PIXELRACE_FIXTURES "/lesson-v1.json");
  bench_.go_to_step(bench_.step() - 1);
  EXPECT_EQ(bench_.scene.kind, SceneKind::kLine);
  bench_.go_to_step(1);
  bench_.go_to_step(2);
  settle();
  EXPECT_EQ(bench_.step(), 1U);
  EXPECT_EQ(bench_.scene.depth_test, DepthTest::kNaive);
}

}  // namespace
}  // namespace pixelrace
