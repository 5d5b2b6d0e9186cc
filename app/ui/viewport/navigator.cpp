#include "app/ui/viewport/navigator.hpp"

#include <GLFW/glfw3.h>

#include "app/ui/context/tools.hpp"
#include "render/camera/navigation.hpp"
#include "render/camera/queries.hpp"
#include "render/core/colour_maps.hpp"
#include "render/model/fields.hpp"

namespace pixelrace {
namespace {

constexpr size_t kMostFieldsShown = 16;

glm::ivec2 pixel_under_pointer(const Ui& ui, const Placement& placement) {
  const Size size = ui.stage.frame().size;
  // The pointer names the corner of a screen pixel; its middle is what the user sees.
  const float half = 0.5F / ImGui::GetIO().DisplayFramebufferScale.x;
  const glm::dvec2 place = glm::floor(placement.to_image(ImGui::GetMousePos() + ImVec2(half, half)) + 0.5);
  return {glm::clamp(place, glm::dvec2(0), glm::dvec2(size.width - 1, size.height - 1))};
}

std::optional<PointId> point_under_pointer(const Ui& ui, const Placement& placement) {
  const glm::ivec2 pixel = pixel_under_pointer(ui, placement);
  return pick(*ui.stage.model(), ui.stage.frame().request.camera_view, pixel.x, pixel.y,
              static_cast<int>(std::min(px(ui.tool == Tool::kMeasure ? 14 : 6) / placement.zoom(), 64.0)));
}

/// Shows a point's coordinates, colour and fields as a tooltip. `problem` says why `values` could not be
/// read.
void draw_point_tooltip(const Cloud& cloud, PointId point, std::span<const double> values,
                        const std::string& problem, const Area& image) {
  const glm::dvec3 position = cloud.position(point);
  // It opens towards the image's middle, so that it covers no panel.
  const ImVec2 pointer = ImGui::GetMousePos(),
               pivot(pointer.x > image.centre().x ? 1 : 0, pointer.y > image.centre().y ? 1 : 0);
  ImGui::SetNextWindowPos(pointer + (ImVec2(0.5F, 0.5F) - pivot) * px(32), ImGuiCond_Always, pivot);
  ImGui::BeginTooltip();
  if (ImGui::BeginTable("point", 2, ImGuiTableFlags_SizingFixedFit)) {
    const auto name = [](const char* words) {
      ImGui::TableNextColumn();
      text(words, palette::kDim);
      ImGui::TableNextColumn();
    };
    for (int axis = 0; axis < 3; ++axis) {
      name(std::array{"x", "y", "z"}[axis]);
      text(file_number(position[axis]));
    }
    if (cloud.has_colour) {
      const Rgb colour = cloud.own_colour(point);
      name("colour");
      swatch(colour);
      text(Label("{}, {}, {}", red(colour), green(colour), blue(colour)));
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const double value = values[i];
      const char* meaning = cloud.fields[i] == "classification" && std::fabs(value) < 256
                                ? class_name(static_cast<int>(value))
                                : nullptr;
      name(cloud.fields[i].c_str());
      text(std::isnan(value)    ? Label("none")
           : meaning != nullptr ? Label("{}, {}", value, meaning)
                                : file_number(value));
    }
    if (cloud.fields.size() > kMostFieldsShown)
      name(Label("and {} more", cloud.fields.size() - kMostFieldsShown));
    ImGui::EndTable();
  }
  if (!problem.empty()) {
    ImGui::PushTextWrapPos(px(280));
    text(problem.c_str(), palette::kRacy);
    ImGui::PopTextWrapPos();
  }
  ImGui::EndTooltip();
}

}  // namespace

void Navigator::drag(Ui& ui, const Placement& placement, bool pans) {
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  move_camera(ui, [&](Camera& camera) {
    if (pans || ui.scene.profile.cuts() || ui.scene.camera.plan.is_on)
      return pan(camera, moved.x / placement.zoom(), moved.y / placement.zoom());
    const double degrees = 30 / px(100);
    orbit(camera, moved.x * degrees, -moved.y * degrees);
  });
}

void Navigator::zoom(Ui& ui, const Placement& placement, float notches) {
  const glm::ivec2 pixel = pixel_under_pointer(ui, placement);
  const Model& shown = *ui.stage.model();
  const std::optional<PointId> point = pick(shown, ui.stage.frame().request.camera_view, pixel.x, pixel.y, 0);
  move_camera(ui, [&](Camera& camera) {
    // Aiming at the surface means that zooming slows down near it, and never passes through.
    const double surface = point ? camera.to_camera_space(shown.cloud->position(*point)).z : 0;
    const double depth = surface > 0 ? surface : camera.distance;
    const glm::dvec3 anchor = camera.unproject(pixel.x, pixel.y, depth);
    focus_at(camera, ui.scene.camera, depth);
    zoom_toward(camera, ui.scene.camera, anchor, std::pow(1.2, notches));
  });
}

void Navigator::fly(Ui& ui, const Input& input) {
  const auto axis = [&](int more, int less) {
    return (input.held[more] ? 1.0 : 0.0) - (input.held[less] ? 1.0 : 0.0);
  };
  const glm::dvec3 request(axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_E, GLFW_KEY_Q),
                           axis(GLFW_KEY_W, GLFW_KEY_S));
  const ImGuiIO& io = ImGui::GetIO();
  // The first frame's time step is however long the window had been waiting.
  const double seconds = flying_ ? std::min(io.DeltaTime, 0.2F) : 1.0 / 60;
  flying_ = request != glm::dvec3(0) && ui.has_cloud() && !io.KeyCtrl && !io.WantTextInput &&
            !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  if (!flying_) return;
  move_camera(ui, [&](Camera& camera) {
    const double step = seconds * camera.distance * (io.KeyShift ? 2 : 0.5);
    camera.eye = camera.moved(
        camera.eye, step * (request.x * camera.right + request.y * camera.sky + request.z * camera.forward));
  });
}

void Navigator::click(Ui& ui, const Placement& placement) {
  if (ui.tool == Tool::kMeasure) {
    if (const auto point = point_under_pointer(ui, placement))
      measure_at(ui, ui.stage.model()->cloud->position(*point));
    return;
  }
  const Lab& lab = ui.scene.lab;
  const bool studies_race = is_racy(ui.scene.depth_test) || lab.view != LabView::kImage ||
                            lab.panel != LabPanel::kNone || ui.tab == Tab::kRace;
  if (!studies_race) return;
  const glm::dvec2 pixel = pixel_under_pointer(ui, placement);
  pending_pixel_ = Auto<2>::of({pixel.x, pixel.y});
  click_time_ = lab.panel == LabPanel::kInspector ? -1 : glfwGetTime();
}

void Navigator::double_click(Ui& ui, const Placement& placement) {
  pending_pixel_.reset();
  if (const auto point = point_under_pointer(ui, placement)) {
    move_camera(ui, [&](Camera& camera) { set_pivot(camera, ui.stage.model()->cloud->position(*point)); });
  }
}

void Navigator::update(Ui& ui, const Input& input) {
  pointing_ = input.presses.empty() && (pointing_ || length_of(ImGui::GetIO().MouseDelta) > 0);
  if (!pending_pixel_ || glfwGetTime() - click_time_ < 0.4) return;
  Lab& lab = ui.scene.lab;
  if (lab.panel == LabPanel::kNone) ui.bench.frozen = true;
  lab.panel = LabPanel::kInspector;
  lab.inspect = *pending_pixel_;
  pending_pixel_.reset();
}

void Navigator::hover(Ui& ui, const Placement& placement) {
  if (!pointer_rests() || !pointing_) return hover_.reset();
  const glm::ivec2 pixel = pixel_under_pointer(ui, placement);
  const Model& model = *ui.stage.model();
  const CameraView& camera_view = ui.stage.frame().request.camera_view;
  if (!hover_ || hover_->model.lock() != ui.stage.model() || hover_->camera_view != camera_view ||
      hover_->pixel != pixel) {
    hover_ = Hover{ui.stage.model(), camera_view, pixel, point_under_pointer(ui, placement)};
    std::vector<std::string> fields = model.cloud->fields;
    fields.resize(std::min(fields.size(), kMostFieldsShown));
    try {
      if (hover_->point) hover_->values = values_at(*model.cloud, {&*hover_->point, 1}, fields)[0];
    } catch (const Error& error) {
      hover_->problem = error.what();
    }
  }
  if (!hover_->point) return;
  const glm::dvec3 seen = ui.stage.frame().camera.project(model.cloud->position(*hover_->point));
  ImGui::GetWindowDrawList()->AddCircle(placement.to_screen(seen.x, seen.y), px(6), palette::kText, 0, px(2));
  draw_point_tooltip(*model.cloud, *hover_->point, hover_->values, hover_->problem, placement.box);
}

}  // namespace pixelrace
