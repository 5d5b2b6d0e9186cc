#include "app/ui/viewport/cut_handles.hpp"

#include "app/figures/marks.hpp"
#include "app/ui/context/tools.hpp"

namespace pixelrace {
namespace {

bool shows_clip_box(const Ui& ui) {
  return ui.scene.clip.cuts() && !ui.scene.profile.cuts() && ui.shows_panel && ui.tab == Tab::kTools;
}

ClipBox clip_box_of(const Ui& ui) {
  return {ui.scene.clip, *ui.model().cloud, ui.model().survey, ui.model().up()};
}

/// Returns how far the pointer's last move takes `place` in a direction, or 0 if that points at the eye.
double dragged_along(const Camera& camera, const Placement& placement, const glm::dvec3& place,
                     const glm::dvec3& direction) {
  const glm::dvec3 seen = camera.project(place);
  const double nudge = camera.pixel_width_at(seen.z);
  const glm::dvec2 per_nudge(camera.project(place + direction * nudge) - seen);
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  const double squared = glm::dot(per_nudge, per_nudge);
  return squared > 0.01
             ? nudge * glm::dot(glm::dvec2(moved.x, moved.y) / placement.zoom(), per_nudge) / squared
             : 0;
}

}  // namespace

std::optional<glm::dvec3> place_on_plan(const Ui& ui, const Placement& placement, ImVec2 at) {
  const Camera& camera = ui.stage.frame().camera;
  const glm::dvec2 pixel = placement.to_image(at);
  const glm::dvec3 near = camera.unproject(pixel.x, pixel.y, 0),
                   ray = camera.unproject(pixel.x, pixel.y, camera.distance) - near;
  const double share = (height_of_plan(ui.model()) - glm::dot(near, camera.sky)) / glm::dot(ray, camera.sky);
  return std::fabs(share) < 1e3 && (share > 0 || camera.orthographic) ? std::optional(near + ray * share)
                                                                      : std::nullopt;
}

std::vector<CutHandles::Handle> CutHandles::handles_of(const Ui& ui) {
  std::vector<Handle> handles;
  if (!ui.has_cloud() || ui.tool != Tool::kNone) return handles;
  const Model& model = ui.model();
  if (shows_clip_box(ui)) {
    const ClipBox box = clip_box_of(ui);
    for (int axis = 0; axis < 3; ++axis) {
      // A face that is seen head on cannot be dragged toward the eye.
      if (std::fabs(glm::dot(box.axes[axis], ui.stage.frame().camera.forward)) > 0.99) continue;
      for (const double side : {-1.0, 1.0})
        handles.push_back({Handle::Kind::kFace, axis, side, box.place_at(glm::dmat3(1)[axis] * side)});
    }
    const Compass compass(model.up());
    handles.push_back({.kind = Handle::Kind::kTurn,
                       .place = box.place_at(compass.up + (compass.east - compass.north) * 0.6)});
  }
  if (const Profile& profile = ui.scene.profile; profile.line.given && !profile.is_on) {
    const Section section(profile, model.survey, model.up());
    for (const double share : {0.0, 0.5, 1.0}) {
      handles.push_back({share == 0.5 ? Handle::Kind::kLine : Handle::Kind::kLineEnd, 0, share,
                         section.place_at(share * section.length, 0, height_of_plan(model))});
    }
  }
  return handles;
}

bool CutHandles::grab(const Ui& ui, const Placement& placement) {
  held_.reset();
  float nearest = px(12);
  for (const Handle& handle : handles_of(ui)) {
    const glm::dvec3 seen = ui.stage.frame().camera.project(handle.place);
    const float distance = length_of(placement.to_screen(seen.x, seen.y) - ImGui::GetMousePos());
    if (seen.z > 0 && distance < nearest) {
      nearest = distance;
      held_ = handle;
    }
  }
  return held_.has_value();
}

void CutHandles::drag(Ui& ui, const Placement& placement) const {
  const std::vector<Handle> handles = handles_of(ui);
  const auto handle = std::ranges::find_if(handles, [this](const Handle& one) { return is_held(one); });
  if (handle == handles.end()) return;
  hold_view(ui);
  const Model& model = ui.model();
  const Camera& camera = ui.stage.frame().camera;
  if (handle->kind == Handle::Kind::kFace) {
    ClipBox box = clip_box_of(ui);
    const glm::dvec3 outward = box.axes[handle->axis] * handle->side / box.stretch;
    box.move_face(handle->axis, handle->side, dragged_along(camera, placement, handle->place, outward));
    return box.store(ui.scene.clip);
  }
  if (handle->kind == Handle::Kind::kTurn) {
    const ClipBox box = clip_box_of(ui);
    const glm::dvec3 onward = glm::cross((handle->place - box.centre) * box.stretch, model.up());
    const double radius = glm::length(onward);
    if (radius == 0) return;
    const double arc = dragged_along(camera, placement, handle->place, onward / radius / box.stretch);
    ui.scene.clip.turn = std::remainder(ui.scene.clip.turn + glm::degrees(arc / radius), 360);
    return box.store(ui.scene.clip);
  }
  const std::optional<glm::dvec3> place = place_on_plan(ui, placement, ImGui::GetMousePos());
  if (!place) return;
  const Section section(ui.scene.profile, model.survey, model.up());
  const glm::dvec3 shift = *place - handle->place;
  const glm::dvec3 start = section.start + (handle->side < 1 ? shift : glm::dvec3(0)),
                   end = section.end + (handle->side > 0 ? shift : glm::dvec3(0));
  if (start != end) ui.scene.profile.line = line_between(start, end, section.up);
}

void CutHandles::draw(const Ui& ui, const Overlay& overlay) const {
  if (!ui.has_cloud()) return;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (shows_clip_box(ui)) draw_clip_box(list, overlay, clip_box_of(ui));
  if (const auto end =
          ui.profile_start ? place_on_plan(ui, overlay.placement, ImGui::GetMousePos()) : std::nullopt;
      end && end != ui.profile_start) {
    const Profile half_drawn{line_between(*ui.profile_start, *end, ui.model().up()), ui.scene.profile.width};
    draw_profile_line(list, overlay, {half_drawn, ui.model().survey, ui.model().up()});
  }
  for (const Handle& handle : handles_of(ui)) {
    const std::optional<ImVec2> at = screen_place(overlay, handle.place);
    if (!at) continue;
    const ImU32 colour = is_held(handle) ? palette::kText : palette::kAccent;
    list.AddCircleFilled(*at, px(handle.kind == Handle::Kind::kTurn ? 11 : 7), palette::kInk);
    if (handle.kind != Handle::Kind::kTurn) {
      list.AddCircleFilled(*at, px(5), colour);
      continue;
    }
    list.PathArcTo(*at, px(6), 0.2F, 5.2F, 16);
    list.PathStroke(colour, ImDrawFlags_None, px(2));
    list.AddTriangleFilled(*at + ImVec2(px(7), px(-2)), *at + ImVec2(px(0), px(-3)),
                           *at + ImVec2(px(5), px(-9)), colour);
  }
}

}  // namespace pixelrace
