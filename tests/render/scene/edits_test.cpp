#include "render/scene/edits.hpp"

#include <gtest/gtest.h>

namespace pixelrace {
namespace {

TEST(ChoosingADepthTest, SwapsTheSidesOfAWipeThatAlreadyShowsIt) {
  Scene scene;
  scene.depth_test = kNaiveTest;
  scene.lab.view = LabView::kWipe;
  scene.lab.wipe_with = test_named("lock");
  choose_depth_test(scene, test_named("lock"));
  EXPECT_EQ(scene.depth_test, test_named("lock"));
  EXPECT_EQ(scene.lab.wipe_with, kNaiveTest);
}

TEST(ChoosingADepthTest, RestartsTheStepperOnlyWhenTheTestChanges) {
  Scene scene;
  scene.depth_test = kNaiveTest;
  scene.lab.schedule = "01";
  choose_depth_test(scene, kNaiveTest);
  EXPECT_EQ(scene.lab.schedule, "01");
  choose_depth_test(scene, kAtomicTest);
  EXPECT_EQ(scene.lab.schedule, "");
}

}  // namespace
}  // namespace pixelrace
