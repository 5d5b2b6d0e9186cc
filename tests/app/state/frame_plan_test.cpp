#include <gtest/gtest.h>

#include "app/state/frame_plan.hpp"
#include "render/cloud/demos.hpp"

namespace pixelrace {
namespace {

class Planning : public testing::Test {
 protected:
  Planning() {
    Progress progress;
    request_.model = prepare(build_cloud(generate(Demo::kKnot, 100), false, progress), {}, progress);
  }

  bool is_idle() const { return !plan_frame(last_, request_); }

  /// Plans the next frame, and takes it as drawn.
  FramePlan draw() {
    EXPECT_FALSE(is_idle());
    FramePlan plan = plan_frame(last_, request_).value_or(FramePlan());
    last_ = {plan, false, plan.options.check};
    return plan;
  }

  Scene scene_;
  Abilities abilities_{.frames_are_cheap = true, .live_points = 1000};
  FrameRequest request_{.scene = scene_, .room = {64, 48}, .abilities = abilities_};
  std::optional<LastFrame> last_;
};

TEST_F(Planning, AThinnedPictureIsDrawnWholeOnceTheCameraRests) {
  FramePlan plan = draw();
  EXPECT_TRUE(plan.options.may_thin);
  last_ = {plan, false, true, true};
  request_.is_idle = false;
  EXPECT_TRUE(is_idle());
  request_.is_idle = true;
  EXPECT_FALSE(draw().options.may_thin);
  EXPECT_TRUE(is_idle());
}

TEST_F(Planning, AStillPictureAndItsMarksNeedOneFrame) {
  EXPECT_TRUE(draw().options.check);
  scene_.presentation.magnify = 4;
  scene_.lab.schedule = "01";
  EXPECT_TRUE(is_idle());
  request_.room = {10, 10};
  EXPECT_EQ(draw().size, request_.room);
  request_.model = nullptr;
  EXPECT_TRUE(is_idle());
}

TEST_F(Planning, SlowCountingWaitsForTheGestureToEnd) {
  abilities_.frames_are_cheap = request_.settled = false;
  EXPECT_FALSE(draw().options.check);
  EXPECT_TRUE(is_idle());
  request_.settled = true;
  EXPECT_TRUE(draw().options.check);
  EXPECT_TRUE(is_idle());
}

TEST_F(Planning, ALargeCloudIsCountedOnlyWhenAsked) {
  abilities_.live_points = 10;
  EXPECT_FALSE(draw().options.check);
  EXPECT_TRUE(is_idle());
  request_.count_once = true;
  EXPECT_TRUE(draw().options.check);
}

TEST_F(Planning, ARaceRunsOnUntilItIsFrozenAndThenKeepsItsRunAndSize) {
  scene_.depth_test = kNaiveTest;
  for (uint64_t run = 0; run < 3; ++run) EXPECT_EQ(draw().options.run, run);
  request_.frozen = true;
  EXPECT_TRUE(is_idle());
  scene_.lab.panel = LabPanel::kInspector;
  request_.room = {30, 48};
  const FramePlan studied = draw();
  EXPECT_TRUE(studied.options.frozen);
  EXPECT_EQ(studied.options.run, 2U);
  EXPECT_EQ(studied.size, (Size{64, 48}));
  request_.run_again = true;
  const FramePlan again = draw();
  EXPECT_FALSE(again.options.frozen);
  EXPECT_EQ(again.options.run, 3U);
  request_.run_again = false;
  scene_.look.background = kTransparent;
  EXPECT_TRUE(draw().options.frozen);
}

TEST_F(Planning, FlickerCountsFromRunZeroLiveOrStored) {
  scene_.depth_test = kNaiveTest;
  for (int frame = 0; frame < 3; ++frame) draw();
  scene_.lab.view = LabView::kFlicker;
  EXPECT_EQ(draw().options.run, 0U);
  scene_.lab.run = Auto<1>::of({7});
  const FramePlan stored = draw();
  EXPECT_EQ(stored.first_run, 0U);
  EXPECT_EQ(stored.options.run, 7U);
  EXPECT_TRUE(is_idle());
}

TEST_F(Planning, TheTableFollowsThePicture) {
  scene_.lab.panel = LabPanel::kTable;
  EXPECT_FALSE(draw().compares_methods);
  EXPECT_TRUE(draw().compares_methods);
  request_.has_table = true;
  EXPECT_TRUE(is_idle());
}

TEST_F(Planning, AFailedFrameIsNotTriedAgainUntilSomethingChanges) {
  for (const SceneKind kind : {SceneKind::kCloud, SceneKind::kRipple}) {
    scene_ = {.kind = kind, .depth_test = kNaiveTest};
    last_ = {draw(), true};
    scene_.time += 1;
    EXPECT_TRUE(is_idle());
    scene_.depth_test = kAtomicTest;
    EXPECT_TRUE(draw().changes_memory_demand);
  }
}

TEST_F(Planning, ASlowFrameMakesWayForAClickButNotForEachStepOfADrag) {
  const FramePlan running = draw();
  scene_.time += 1;
  EXPECT_FALSE(should_abandon(running, request_, 100));
  scene_.camera.fov = Auto<1>::of({30});
  EXPECT_FALSE(should_abandon(running, request_, 0.1));
  EXPECT_TRUE(should_abandon(running, request_, 1));
  scene_.depth_test = kNaiveTest;
  EXPECT_TRUE(should_abandon(running, request_, 0));
  request_.settled = false;
  EXPECT_FALSE(should_abandon(running, request_, 1));
  EXPECT_TRUE(should_abandon(running, request_, 10));
}

}  // namespace
}  // namespace pixelrace
