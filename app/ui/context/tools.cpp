#include "app/ui/context/tools.hpp"

#include "app/scene/measuring.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

CameraSettings from_above(CameraSettings camera) {
  forget_pose(camera);
  camera.preset = Preset::kTop;
  camera.lens = Lens::kOrthographic;
  camera.ortho_zoom = 1;
  camera.stretch = {};
  return camera;
}

}  // namespace

void hold_view(Ui& ui) {
  CameraSettings& camera = ui.scene.camera;
  if (!camera.eye.given && !camera.extrinsic.given && ui.model().cloud->is_complete)
    store_pose(ui.camera(), camera);
}

void show_frame(Ui& ui, size_t index) {
  if (ui.has_cloud()) hold_view(ui);
  ui.bench.go_to_frame(index);
}

void play_frames(Ui& ui) {
  if (ui.has_cloud()) hold_view(ui);
  ui.bench.play_or_pause();
}

void end_tool(Ui& ui) {
  Presentation& shown = ui.scene.presentation;
  if (ui.tool == Tool::kMeasure && !shown.measure_to.given) shown.measure_from = {};
  ui.tool = Tool::kNone;
  ui.profile_start.reset();
}

void toggle_measuring(Ui& ui) {
  const bool begins = ui.tool != Tool::kMeasure;
  end_tool(ui);
  if (begins) ui.tool = Tool::kMeasure;
}

void measure_at(Ui& ui, const glm::dvec3& place) {
  Presentation& shown = ui.scene.presentation;
  if (shown.measure_to.given) {
    shown.measurements = whole_measurements(shown);
    shown.measure_from = shown.measure_to = {};
  }
  (shown.measure_from.given ? shown.measure_to : shown.measure_from) = to_setting(place);
  if (shown.measure_to.given) ui.tab = Tab::kTools;
}

void copy_measurements(Ui& ui) {
  ImGui::SetClipboardText(measurements_csv(ui.scene.presentation, ui.model()).c_str());
  ui.bench.notices.info("Copied the measurements as CSV");
}

void turn_clip(Ui& ui, bool on) {
  hold_view(ui);
  Clip& clip = ui.scene.clip;
  clip.is_on = on;
  if (clip.exists()) return;
  clip.min.given = clip.max.given = true;
  for (int axis = 0; axis < 3; ++axis) {
    const Range& reach = ui.model().survey.reach[axis];
    const Range side = widened(reach.min, reach.max, 0.001);
    clip.min.values[axis] = side.min;
    clip.max.values[axis] = side.max;
  }
}

void toggle_drawing_profile(Ui& ui) {
  const bool begins = ui.tool != Tool::kProfile;
  end_tool(ui);
  if (!begins) return;
  const bool was_in_profile = ui.scene.profile.cuts();
  show_profile(ui, false);
  const Camera camera = ui.camera();
  if (!was_in_profile && (!camera.orthographic || glm::dot(camera.forward, camera.sky) > -0.999))
    ui.scene.camera = from_above(ui.scene.camera);
  ui.tool = Tool::kProfile;
  ui.tab = Tab::kTools;
}

void draw_profile_at(Ui& ui, const glm::dvec3& place) {
  if (!ui.profile_start) {
    ui.profile_start = place;
    return;
  }
  if (place == *ui.profile_start) return;
  ui.scene.profile.line = line_between(*ui.profile_start, place, ui.model().up());
  ui.scene.profile.is_on = false;
  end_tool(ui);
  show_profile(ui, true);
}

void show_profile(Ui& ui, bool from_the_side) {
  Scene& scene = ui.scene;
  if (!scene.profile.line.given || scene.profile.is_on == from_the_side) return;
  if (from_the_side) {
    ui.before_profile = scene.camera;
    scene.camera = {
        .up_axis = scene.camera.up_axis, .lens = Lens::kOrthographic, .stretch = ui.profile_stretch};
  } else {
    ui.profile_stretch = scene.camera.stretch;
    scene.camera = ui.before_profile.value_or(from_above(scene.camera));
  }
  scene.profile.is_on = from_the_side;
}

void step_profile(Ui& ui, double steps) {
  Profile& profile = ui.scene.profile;
  const Section section(profile, ui.model().survey, ui.model().up());
  const glm::dvec3 shift = section.away * (steps * section.width) / section.stretch;
  if (profile.cuts()) {
    // The axes stay as they are, so that one slice can be compared with the last.
    Camera camera = ui.camera();
    camera.eye += shift;
    store_pose(camera, ui.scene.camera);
  }
  profile.width = Auto<1>::of({section.width});
  profile.line = line_between(section.start + shift, section.end + shift, section.up);
}

}  // namespace pixelrace
