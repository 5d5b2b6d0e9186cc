#include "app/state/workbench/workbench.hpp"

#include <thread>

#include "app/bench/loading.hpp"
#include "app/scene/pinning.hpp"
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

class FillingIn : public Bench {
 protected:
  /// Until a part of the large cloud is on show.
  void begin_to_open() {
    open("three.ply");
    write_terrain("large.las", 6 * kPiecePoints);
    bench_.open({"large.las"});
    for (bench_.update(); bench_.model()->cloud->size() == 3; bench_.update()) std::this_thread::yield();
    if (bench_.model()->cloud->is_complete) GTEST_SKIP() << "it loaded before a part could be shown";
  }
};

TEST_F(FillingIn, KeepsTheCameraAndColoursSetMeanwhileAndAnExportWaits) {
  begin_to_open();
  if (IsSkipped()) return;
  bench_.scene.camera.preset = Preset::kTop;
  bench_.scene.colouring.by = "intensity";
  EXPECT_FALSE(pinned(bench_.scene, bench_.model(), {64, 48}).camera.eye.given)
      << "it would frame only a part";
  Progress progress;
  EXPECT_EQ(bench_.complete_model_getter()(progress)->cloud->size(), 6 * kPiecePoints);
  settle();
  EXPECT_EQ(bench_.scene.camera.preset, Preset::kTop);
  EXPECT_EQ(bench_.model()->paint.field, "intensity");
  EXPECT_TRUE(bench_.model()->cloud->is_complete);
}

TEST_F(FillingIn, CancellingGoesBackToTheCloudBefore) {
  begin_to_open();
  if (IsSkipped()) return;
  bench_.loading()->cancel();
  settle();
  if (bench_.model()->cloud->size() == 6 * kPiecePoints) GTEST_SKIP() << "it loaded before it was cancelled";
  EXPECT_EQ(bench_.model()->cloud->size(), 3U);
  EXPECT_EQ(bench_.scene.source, bench_.loaded().source);
  EXPECT_TRUE(bench_.notices.list().empty());
}

TEST_F(Bench, AFailedLoadKeepsTheSceneAndSaysWhy) {
  open("three.ply");
  const Scene before = bench_.scene;
  write("bad.las", "not a LAS file");
  open("bad.las");
  EXPECT_EQ(bench_.scene, before);
  EXPECT_EQ(bench_.model()->cloud->size(), 3U);
  ASSERT_EQ(bench_.notices.list().size(), 1U);
  EXPECT_NE(bench_.notices.list()[0].text.find("bad.las"), std::string::npos);
  EXPECT_EQ(bench_.preferences.recent,
            (std::vector<std::vector<std::string>>{{std::filesystem::absolute("three.ply")}}));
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
  bench_.scene.depth_test = test_named("lock");
  ASSERT_TRUE(bench_.return_to_drawn());
  bench_.scene.colouring.by = "height";
  settle();
  EXPECT_EQ(bench_.preferences.recent,
            (std::vector<std::vector<std::string>>{{std::filesystem::absolute("three.ply")}}));
}

TEST_F(Bench, UndoLeavesAFreezeAloneButAnotherSceneEndsIt) {
  open("three.ply");
  bench_.frozen = true;
  bench_.scene.lab.view = LabView::kFaults;
  settle();
  bench_.undo();
  EXPECT_EQ(bench_.scene.lab.view, LabView::kImage);
  EXPECT_TRUE(bench_.frozen);
  bench_.redo();
  EXPECT_TRUE(bench_.frozen);
  open("three.ply");
  EXPECT_FALSE(bench_.frozen);
}

TEST_F(Bench, UndoAndRedoTakeAStoredRunWithItsFreeze) {
  open("three.ply");
  Scene stored = bench_.scene;
  stored.lab.run = Auto<1>::of({12});
  bench_.show(stored);
  settle();
  EXPECT_TRUE(bench_.frozen);
  bench_.undo();
  EXPECT_FALSE(bench_.frozen);
  bench_.redo();
  EXPECT_TRUE(bench_.frozen);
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
  EXPECT_EQ(bench_.scene.depth_test, kNaiveTest);
}

TEST_F(Bench, AnInvalidSceneGetsInByNoEntrance) {
  open("three.ply");
  bench_.revert_if_invalid();
  const Scene before = bench_.scene;
  write("bad.json", R"({"format": "pixelrace-scene", "version": 1, "panel": "stepper", "schedule": "0 1"})");
  open("bad.json");
  bench_.show({.lab = {.schedule = "x"}});
  bench_.scene.camera.intrinsics = Auto<4>::of({});
  bench_.revert_if_invalid();
  EXPECT_EQ(bench_.scene, before);
  EXPECT_EQ(bench_.notices.list().size(), 3U);
}

TEST_F(Bench, AFirstFrameThatFailsDoesNotLoadItsCloudAgain) {
  open("three.ply");
  EXPECT_FALSE(bench_.return_to_drawn());
  bench_.update();
  EXPECT_EQ(bench_.loading(), nullptr);
}

TEST_F(Bench, LocatingOneLostFileFindsItsNeighboursAndKeepsTheView) {
  write("other.xyz", "0 0 0 9 9 200\n");
  succeed("render three.ply other.xyz -o a.png --fov 33");
  std::filesystem::create_directory("moved");
  std::filesystem::rename("three.ply", "moved/renamed.ply");
  std::filesystem::rename("other.xyz", "moved/other.xyz");
  bench_.scene.kind = SceneKind::kLine;
  open("a.png");
  ASSERT_EQ(bench_.notices.list().size(), 1U);
  EXPECT_EQ(bench_.notices.list()[0].offer, Notice::Offer::kLocate);
  EXPECT_TRUE(bench_.mismatched_file().ends_with("three.ply"));
  bench_.locate("moved/renamed.ply");
  settle();
  EXPECT_EQ(bench_.model()->cloud->size(), 4U);
  EXPECT_EQ(bench_.scene.camera.fov, Auto<1>::of({33}));
  EXPECT_TRUE(bench_.notices.list().empty());
}

TEST_F(Bench, ASceneOfANewerFileIsNotShownWithTheOldPoints) {
  write("a.xyz", "0 0 0\n");
  open("a.xyz");
  write("a.xyz", "0 0 0\n1 1 1\n");
  succeed("render a.xyz -o a.png");
  open("a.png");
  EXPECT_EQ(bench_.model()->cloud->size(), 2U);
}

TEST_F(Bench, KnowsWhetherAMeasurementIsSaved) {
  open("three.ply");
  EXPECT_FALSE(bench_.has_unsaved_annotations(bench_.scene));
  bench_.scene.presentation.measure_from = to_setting({1, 2, 3});
  EXPECT_TRUE(bench_.has_unsaved_annotations(bench_.scene));
  bench_.mark_stored(bench_.scene);
  EXPECT_FALSE(bench_.has_unsaved_annotations(bench_.scene));
}

TEST(LatestJob, DoesNotWaitForTheJobThatItReplaces) {
  std::promise<void> release;
  LatestJob<int> job;
  job.start([stuck = release.get_future().share()](Progress& /*progress*/) {
    stuck.wait();
    return 1;
  });
  job.start([](Progress& /*progress*/) { return 2; });
  EXPECT_EQ(job.poll(std::chrono::minutes(1)), 2);
  EXPECT_FALSE(job.all_ended());
  release.set_value();
}

TEST_F(Bench, RemembersUnsavedAnnotationsOfASceneThatWasReplacedButNotOnesThatWereUndone) {
  open("three.ply");
  bench_.scene.clip.min = to_setting({0, 0, 0});
  bench_.undo();
  EXPECT_TRUE(bench_.replaced_unsaved_scenes().empty());
  bench_.scene.presentation.measure_from = to_setting({1, 2, 3});
  write("other.xyz", "0 0 0\n");
  open("other.xyz");
  ASSERT_EQ(bench_.replaced_unsaved_scenes().size(), 1U);
  EXPECT_EQ(bench_.replaced_unsaved_scenes()[0].source.inputs, std::vector<std::string>{"three.ply"});
  bench_.undo();
  settle();
  EXPECT_TRUE(bench_.scene.presentation.measure_from.given);
  EXPECT_TRUE(bench_.replaced_unsaved_scenes().empty()) << "it is the present scene again";
}

TEST_F(Bench, AScanOpenedDuringTheLessonIsDrawnExactly) {
  bench_.start_lesson(built_in_lesson(), 6);
  settle();
  open("three.ply");
  EXPECT_EQ(bench_.scene.depth_test, kAtomicTest);
  EXPECT_EQ(bench_.scene.lab, Lab());
  EXPECT_EQ(bench_.lesson(), nullptr);
}

TEST_F(Bench, FilesInDifferentUnitsOpenOnlyUnderOne) {
  for (const std::string unit : {"m", "ft"})
    write(unit + ".ply",
          with_replaced(read("three.ply"), "element", "comment horizontal_unit " + unit + "\nelement"));
  for (const NamedUnits& units : {NamedUnits(), NamedUnits{"m"}}) {
    bench_.open({"m.ply", "ft.ply"}, {}, units);
    settle();
    EXPECT_EQ(bench_.scene.source.inputs.size(), units.all.empty() ? 0U : 2U);
  }
}

}  // namespace
}  // namespace pixelrace
