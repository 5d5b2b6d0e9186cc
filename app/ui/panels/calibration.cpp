// The Camera tab's rows for a calibrated camera and its photograph.
#include "app/ui/panels/panels.hpp"
#include "render/core/round_numbers.hpp"

namespace pixelrace {

void draw_nudge_rows(Ui& ui) {
  if (heading_with_button("Nudge the calibration", "Save…", "Saves the calibration with the nudge in it."))
    ui.dialog = Dialog::kSaveCalibration;
  constexpr std::array kLabels{"Right", "Down", "Forward", "Pitch", "Yaw", "Roll"};
  constexpr std::array kHelp{"Moves the camera to its right, in the cloud's unit.",
                             "Moves the camera down its image, in the cloud's unit.",
                             "Moves the camera along its line of sight, in the cloud's unit.",
                             "Turns the camera up, in degrees.",
                             "Turns the camera to its right, in degrees.",
                             "Turns the camera clockwise, in degrees."};
  const Survey& survey = ui.model().survey;
  const double reach = round_up_to_a_scale(std::max(glm::length(survey.high - survey.low) / 300, 1e-3));
  for (size_t i = 0; i < kLabels.size(); ++i) {
    double& value = ui.scene.camera.nudge[i];
    const double most = i < 3 ? reach : 3;
    if (ui.rows.number({kLabels[i], kHelp[i], {-most, most}, {-1e30, 1e30}, false, value == 0}, value) ==
        Edit::kReset)
      value = 0;
  }
}

void draw_calibration_rows(Ui& ui) {
  const Scene& scene = ui.scene;
  if (!has_file(ui) && !scene.camera.intrinsics.given) return;
  heading("Calibrated camera");
  if (scene.shows_photo()) ui.rows.row("photo-opacity");
  if ((scene.camera.intrinsics.given && !scene.views_through_sensor()) || scene.camera.has_distortion()) {
    ui.rows.row("distortion");
    ui.rows.row("fisheye");
  }
  const float width = share_of_line(2);
  if (button("Calibration…",
             "KITTI's files, a COLMAP model or Open3D's JSON. It can be dropped on the window too.", width))
    ui.dialog = Dialog::kCalibration;
  ImGui::SameLine();
  if (button("Photograph…", "Draws the points over it. It can be dropped on the window too.", width))
    ui.dialog = Dialog::kPhoto;
}

}  // namespace pixelrace
