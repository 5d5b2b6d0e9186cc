#include "render/scene/edits.hpp"

#include <gtest/gtest.h>

namespace pixelrace {
namespace {

TEST(ChoosingADepthTest, SwapsTheSidesOfAWipeThatAlreadyShowsIt) {
  Scene scene;
  scene.depth_test = DepthTest::kNaive;
  scene.lab.view = LabView::kWipe;
  scene.lab.wipe_with = DepthTest::kLock;
  choose_depth_test(scene, DepthTest::kLock);
  EXPECT_EQ(scene.depth_test, DepthTest::kLock);
  EXPECT_EQ(scene.lab.wipe_with, DepthTest::kNaive);
}

TEST(ChoosingADepthTest, RestartsTheStepperOnlyWhenTheTestChanges) {
  Scene scene;
  scene.depth_test = DepthTest::kNaive;
  scene.lab.schedule = "01";
  choose_depth_test(scene, DepthTest::kNaive);
  EXPECT_EQ(scene.lab.schedule, "01");
  choose_depth_test(scene, DepthTest::kAtomic);
  EXPECT_EQ(scene.lab.schedule, "");
}

}  // namespace
}  // namespace pixelrace
