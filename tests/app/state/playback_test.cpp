// Sequences, photographs and calibrations in the workbench.
#include <fmt/format.h>

#include <thread>

#include "app/export/calibration_file.hpp"
#include "app/io/images/png.hpp"
#include "app/scene/pinning.hpp"
#include "app/state/workbench/workbench.hpp"
#include "render/camera/camera.hpp"
#include "tests/app/recordings.hpp"

namespace pixelrace {
namespace {

class Playback : public WithRecordings {
 protected:
  void SetUp() override {
    WithRecordings::SetUp();
    write_recording(3);
  }
  void open(const std::vector<std::string>& files) {
    bench_.open(files);
    settle();
  }
  /// Also notes each frame that is shown, which must have its own cloud and photograph.
  void settle() {
    do {
      bench_.update();
      bench_.mark_drawn();
      bench_.commit();
      if (bench_.loading() == nullptr && bench_.scene.shows_photo()) {
        EXPECT_EQ(bench_.loaded().source, bench_.scene.source);
        if (shown_.empty() || shown_.back() != bench_.scene.frame) shown_.push_back(bench_.scene.frame);
      }
      std::this_thread::yield();
    } while (bench_.loading() != nullptr || bench_.is_between_frames());
  }
  void leave_camera() {
    store_pose(resolve_camera(bench_.scene.camera, *bench_.model(), kImage), bench_.scene.camera);
  }

  Workbench bench_;
  std::vector<size_t> shown_;
};

TEST_F(Playback, ARecordingFindsItsCalibrationsAndPhotographsAndPlaysEveryFrame) {
  open({"kitti/velodyne"});
  ASSERT_EQ(bench_.frame_count(), 3);
  bench_.scene.camera.nudge[4] = 1;
  settle();
  bench_.play_or_pause();
  settle();
  EXPECT_EQ(shown_, (std::vector<size_t>{0, 1, 2}));
  EXPECT_EQ(*bench_.model()->cloud->photo, photograph(2));
  EXPECT_EQ(bench_.scene.camera.nudge[4], 1);
  bench_.undo();
  settle();
  EXPECT_EQ(bench_.scene.frame, 0) << "playing is one step";
  EXPECT_TRUE(bench_.notices.list().empty());
}

TEST_F(Playback, AViewThatHasLeftTheCameraStaysAndCanGoBack) {
  write("kitti/calib/000001.txt", with_replaced(object_calibration(), kLeft, kRight));
  open({"kitti"});
  bench_.scene.camera.distortion = Auto<14>::of({-0.1});
  settle();
  EXPECT_FALSE(has_kitti_calibration(bench_.scene)) << "its text would lose the distortion";
  leave_camera();
  EXPECT_NE(command_line_for(pinned(bench_.scene, bench_.model(), {64, 64})).find("--intrinsics-size 120x40"),
            std::string::npos);
  const CameraSettings left = bench_.scene.camera;
  bench_.go_to_frame(1);
  settle();
  EXPECT_EQ(bench_.scene.camera, left);
  EXPECT_FALSE(bench_.scene.shows_photo());
  ASSERT_TRUE(bench_.has_left_camera());
  bench_.return_to_camera();
  EXPECT_TRUE(bench_.scene.shows_photo());
  EXPECT_LT(bench_.scene.camera.extrinsic[3], -0.4) << "it is the second frame's camera";
  EXPECT_EQ(bench_.scene.camera.distortion[0], -0.1);
}

TEST_F(Playback, FramesAreMergedOnlyOnRequest) {
  fs::remove_all("kitti/calib");
  open({"kitti/velodyne"});
  EXPECT_EQ(bench_.model()->cloud->size(), 6000);
  bench_.change_frames({.grouping = Grouping::kMerged});
  settle();
  EXPECT_EQ(bench_.model()->cloud->size(), 18000);
  EXPECT_EQ(bench_.frame_count(), 0);
  bench_.change_frames({.grouping = Grouping::kSequence});
  settle();
  EXPECT_EQ(bench_.frame_count(), 3);
}

TEST_F(Playback, DroppedFilesJoinTheOpenSweepInEitherOrder) {
  const std::string photo = "kitti/image_2/000001.png", calibration = "kitti/calib/000001.txt";
  for (const auto& [first, second] : {std::pair{photo, calibration}, {calibration, photo}}) {
    open({"kitti/velodyne/000001.bin"});
    open({first});
    EXPECT_FALSE(bench_.scene.shows_photo());
    open({second});
    ASSERT_TRUE(bench_.scene.shows_photo());
    EXPECT_EQ(*bench_.model()->cloud->photo, photograph(1));
  }
  open({"three.ply"});
  EXPECT_FALSE(bench_.scene.shows_photo() || bench_.has_left_camera());
}

TEST_F(Playback, AColmapModelOpensOnItsFirstImage) {
  write_colmap("project/sparse/0", true);
  fs::create_directory("project/images");
  write_png("project/images/a.png", photograph(0, {32, 24}));
  open({"project"});
  EXPECT_EQ(bench_.frame_count(), 2);
  EXPECT_NE(bench_.notices.list().at(0).text.find("no photograph named b"), std::string::npos);
  write_png("project/images/b.png", photograph(1, {32, 24}));
  open({"project/sparse/0"});
  leave_camera();
  bench_.go_to_frame(1);
  settle();
  EXPECT_TRUE(bench_.scene.shows_photo());
  EXPECT_EQ(*bench_.model()->cloud->photo, photograph(1, {32, 24}));
  save_calibration(bench_.scene, *bench_.model(), kImage, "saved.json");
  const CameraSettings camera = bench_.scene.camera;
  open({"saved.json"});
  EXPECT_EQ(bench_.frame_count(), 0);
  EXPECT_EQ(bench_.scene.camera, camera);
  EXPECT_TRUE(bench_.scene.shows_photo());
}

TEST_F(Playback, ABadFrameStopsPlayAndLeavesTheLastOne) {
  open({"kitti/velodyne"});
  write("kitti/image_2/000002.png", "no picture");
  bench_.play_or_pause();
  settle();
  EXPECT_EQ(bench_.scene.frame, 1);
  EXPECT_EQ(bench_.notices.list().at(0).kind, Notice::Kind::kError);
}

TEST_F(Playback, ASavedCalibrationHasTheNudgeInIt) {
  fs::create_directory("day");
  write("day/calib_cam_to_cam.txt", fmt::format("R_rect_00: {}\nP_rect_02: {}\n", kRectification, kLeft));
  write("day/calib_velo_to_cam.txt", "R: 0 -1 0 0 0 -1 1 0 0\nT: 0.02 -0.08 -0.27\n");
  const std::string sweep = "render kitti/velodyne/000000.bin --size 120x40 --depth-out d.npy --calibration ";
  succeed(sweep + "day --nudge 0.5,-0.25,1,2,-3,4");
  const DepthImage nudged = read_depth("d.npy");
  EXPECT_FALSE(agree(nudged, expected_depth(0)));
  for (const std::string original : {"day/calib_cam_to_cam.txt", "kitti/calib/000000.txt"}) {
    open({"kitti/velodyne/000000.bin", original});
    bench_.scene.camera.nudge = {0.5, -0.25, 1, 2, -3, 4};
    for (const std::string saved : {"saved.txt", "saved.json"}) {
      save_calibration(bench_.scene, *bench_.model(), kImage, {saved, IfTaken::kReplace});
      succeed(sweep + saved);
      EXPECT_TRUE(agree(read_depth("d.npy"), nudged)) << original << " as " << saved;
    }
    EXPECT_THROW(save_calibration(bench_.scene, *bench_.model(), kImage, {original, IfTaken::kReplace}),
                 UsageError);
  }
  EXPECT_NE(read("saved.txt").find(std::string("P3: ") + kRight), std::string::npos);
  EXPECT_TRUE(bench_.has_unsaved_annotations(bench_.scene));
  bench_.mark_stored_nudge();
  EXPECT_FALSE(bench_.has_unsaved_annotations(bench_.scene));
}

}  // namespace
}  // namespace pixelrace
