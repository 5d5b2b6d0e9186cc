#include <utility>
#include "app/ui/context/tools.hpp"
#include "app/ui/panels/panels.hpp"
#include "render/camera/navigation.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

Camera home_camera(const Ui& ui) {
  CameraSettings settings = ui.scene.camera;
  forget_pose(settings);
  settings.preset = Preset::kAuto;
  return resolve_camera(settings, ui.model(), ui.stage.size());
}

void draw_pose(Ui& ui) {
  const Camera shown = ui.camera();
  const Survey& survey = ui.model().survey;
  const bool is_home = !ui.scene.camera.eye.given;
  const double reach = 2 * std::max(glm::length((survey.high - survey.low) * shown.stretch), 1e-3);
  for (int axis = 0; axis < 3; ++axis) {
    double value = shown.eye[axis];
    const double middle = survey.centre()[axis], half = reach / shown.stretch[axis];
    const Edit edit = ui.rows.number({std::array{"Position x", "Position y", "Position z"}[axis],
                                      "Where the camera is, in the file's own coordinates.",
                                      {middle - half, middle + half},
                                      {-1e30, 1e30},
                                      false,
                                      is_home},
                                     value);
    if (edit != Edit::kNone)
      move_camera(ui, [&](Camera& camera) {
        camera.eye[axis] = edit == Edit::kReset ? home_camera(ui).eye[axis] : value;
      });
  }
  struct AngleRow {
    double Angles::*angle;
    const char *label, *help;
    double limit;
  };
  for (const auto& row :
       {AngleRow{&Angles::yaw, "Yaw", "Degrees clockwise from north, around the pivot.", 180},
        AngleRow{&Angles::pitch, "Pitch", "Degrees up from level, around the pivot.", 90},
        AngleRow{&Angles::roll, "Roll", "Degrees clockwise around the line of sight.", 180}}) {
    Angles angles = angles_of(shown);
    const Edit edit = ui.rows.number(
        {row.label, row.help, {-row.limit, row.limit}, {-2 * row.limit, 2 * row.limit}, false, is_home},
        angles.*row.angle);
    if (edit == Edit::kNone) continue;
    move_camera(ui, [&](Camera& camera) {
      if (edit == Edit::kReset) angles.*row.angle = angles_of(home_camera(ui)).*row.angle;
      set_angles(camera, angles);
    });
  }
  // Without a fixed pose, framing would follow the field of view and undo its effect.
  CameraSettings own_lens = ui.scene.camera;
  own_lens.fov = {};
  if (ui.rows.row("fov", {std::array{field_of_view(own_lens, ui.model(), ui.stage.size())}}))
    store_pose(shown, ui.scene.camera);
}

void draw_standard_views(Ui& ui) {
  CameraSettings& settings = ui.scene.camera;
  const float width = share_of_line(5);
  constexpr std::array kLabels{"Home", "Top", "Front", "Side"};
  for (size_t preset = 0; preset < kLabels.size(); ++preset) {
    if (button(kLabels[preset],
               preset == 0 ? "Frame the cloud from its best side." : "Frame the cloud from this side.",
               width)) {
      show_profile(ui, false);
      forget_pose(settings);
      settings.plan = {};
      settings.preset = static_cast<Preset>(preset);
      settings.ortho_zoom = ui.scene.presentation.magnify = 1;
    }
    ImGui::SameLine();
  }
  if (button("Frame", "Fit the cloud in, from the present direction. F", width)) frame_the_cloud(ui);
}

void draw_viewpoints(Ui& ui) {
  heading("Viewpoints");
  std::vector<Viewpoint>& viewpoints = ui.scene.viewpoints;
  for (int i = 0; i < static_cast<int>(viewpoints.size()); ++i) {
    ImGui::PushID(i);
    ImGui::AlignTextToFramePadding();
    if (list_item(i, viewpoints[i].name.c_str(), viewpoints[i].camera == ui.scene.camera, palette::kText,
                  ImGui::GetContentRegionAvail().x - px(26))) {
      go_to(ui.scene, viewpoints[i]);
    }
    ImGui::SameLine();
    if (icon_button(Icon::kClose, "Remove this viewpoint")) viewpoints.erase(viewpoints.begin() + i);
    ImGui::PopID();
  }
  const bool entered = text_field("##name", ui.viewpoint_name, "A name for this view",
                                  ImGui::GetContentRegionAvail().x - px(66));
  ImGui::SameLine();
  if (button("Add", "A viewpoint keeps the clip box and the profile too, and is saved with the scene.",
             -FLT_MIN) ||
      entered) {
    if (!ui.scene.camera.is_calibrated()) store_pose(ui.camera(), ui.scene.camera);
    const std::string name = std::exchange(ui.viewpoint_name, {});
    viewpoints.push_back({name.empty() ? fmt::format("View {}", viewpoints.size() + 1) : name,
                          ui.scene.camera, ui.scene.clip, ui.scene.profile});
  }
}

}  // namespace

void draw_camera_panel(Ui& ui) {
  ImGui::Spacing();
  draw_standard_views(ui);
  CameraSettings& settings = ui.scene.camera;
  settings.is_calibrated() ? draw_nudge_rows(ui) : draw_pose(ui);
  const bool is_flat = ui.scene.profile.cuts() || settings.plan.is_on;
  if (const Lens before = settings.lens; !is_flat && ui.rows.row("projection"))
    switch_lens(settings, std::exchange(settings.lens, before), ui.model(), ui.stage.size());
  if (settings.lens == Lens::kOrthographic || is_flat) ui.rows.row("ortho-zoom");
  if (ui.rows.row("up-axis")) forget_pose(settings);
  draw_calibration_rows(ui);
  draw_viewpoints(ui);
}

}  // namespace pixelrace
