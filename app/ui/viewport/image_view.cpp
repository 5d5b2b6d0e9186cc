#include "app/ui/viewport/image_view.hpp"

#include <utility>

#include "app/figures/overlays.hpp"
#include "app/figures/scales.hpp"
#include "app/state/filter_edits.hpp"
#include "app/ui/context/tools.hpp"
#include "render/camera/queries.hpp"

namespace pixelrace {
namespace {

constexpr ImGuiWindowFlags kPaneFlags =
    ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

const char* next_click_of(const Ui& ui) {
  if (ui.tool == Tool::kProfile)
    return ui.profile_start ? "Click the other end of the line" : "Click one end of the line";
  const Presentation& shown = ui.scene.presentation;
  if (shown.measure_to.given) return "Click a point to measure again. Esc ends";
  return shown.measure_from.given ? "Click the second point" : "Click the first point";
}

}  // namespace

void ImageView::place(const Ui& ui, const Area& area) {
  const Size size = ui.stage.frame().size;
  const Scene& shown = ui.stage.scene();
  // A small picture leaves room for the threads past its edge.
  const bool has_overhang = shows_blocks(shown) && shown.size.given && ui.scene.presentation.magnify == 1;
  covered_ = has_overhang ? size_with_blocks(shown, size) : size;
  const bool is_level = ui.bench.level() != nullptr && !ui.presenting;
  whole_ = fitted_picture(covered_, is_level ? area : inside_axes(shown, area),
                          (is_level && shown.draws_task()) || shown.shows_photo());
  const ImVec2 own(whole_.size().x * static_cast<float>(size.width) / static_cast<float>(covered_.width),
                   whole_.size().y * static_cast<float>(size.height) / static_cast<float>(covered_.height));
  placement_ = {{whole_.min, whole_.min + own}, magnified_region(ui.scene.presentation, size)};
}

std::optional<ImVec2> ImageView::place_of(const Ui& ui, Grip grip) const {
  const Size size = ui.stage.frame().size;
  if (ui.scene.kind == SceneKind::kLine && (grip == Grip::kFrom || grip == Grip::kTo)) {
    const auto [x0, y0, x1, y1] = ui.scene.settings<Line>().ends(size.width, size.height);
    return grip == Grip::kFrom ? placement_.to_screen(x0, y0) : placement_.to_screen(x1, y1);
  }
  if (ui.scene.kind == SceneKind::kRipple && grip == Grip::kCentre) {
    const auto [x, y] = ui.scene.settings<Ripple>().middle(size.width, size.height);
    return placement_.to_screen(x, y);
  }
  if (ui.scene.is_cloud() && ui.scene.lab.view == LabView::kWipe && grip == Grip::kWipe) {
    return ImVec2(placement_.to_screen(ui.scene.lab.wipe * size.width - 0.5, 0).x, ImGui::GetMousePos().y);
  }
  return std::nullopt;
}

const LegendRow* ImageView::legend_row_under_pointer() const {
  const auto row = std::ranges::find_if(
      legend_rows_, [](const LegendRow& one) { return one.area.contains(ImGui::GetMousePos()); });
  return row != legend_rows_.end() ? &*row : nullptr;
}

ImageView::Grip ImageView::grip_under_pointer(const Ui& ui) {
  if (legend_row_under_pointer() != nullptr) return Grip::kLegend;
  if (cut_handles_.grab(ui, placement_)) return Grip::kCut;
  for (const Grip grip : {Grip::kTo, Grip::kFrom, Grip::kCentre, Grip::kWipe}) {
    const auto place = place_of(ui, grip);
    if (place && length_of(*place - ImGui::GetMousePos()) < px(15)) return grip;
  }
  return Grip::kNone;
}

void ImageView::move_grip(Ui& ui) const {
  const Size size = ui.stage.frame().size;
  const glm::dvec2 place = placement_.to_image(ImGui::GetMousePos());
  if (grip_ == Grip::kWipe) {
    ui.scene.lab.wipe = clamped(std::round(place.x + 0.5) / size.width, 0.0, 1.0);
    return;
  }
  Line::Settings& line = ui.scene.settings<Line>();
  Auto<2>& moved = grip_ == Grip::kFrom ? line.from
                   : grip_ == Grip::kTo ? line.to
                                        : ui.scene.settings<Ripple>().centre;
  moved = Auto<2>::of({clamped(std::floor(place.x + 0.5), 0.0, size.width - 1.0),
                       clamped(std::floor(place.y + 0.5), 0.0, size.height - 1.0)});
}

/// Keeps the pixel under the pointer where it is.
void ImageView::magnify(Ui& ui, float notches) const {
  Presentation& shown = ui.scene.presentation;
  const ImageRegion& region = placement_.region;
  const double before =
      std::exchange(shown.magnify, clamped(shown.magnify * std::pow(2.0, notches / 2), 1.0, 256.0));
  if (shown.magnify < 1.01) shown.magnify = 1;
  const glm::dvec2 middle(region.left + region.width / 2 - 0.5, region.top + region.height / 2 - 0.5);
  const glm::dvec2 at =
      glm::max(glm::mix(placement_.to_image(ImGui::GetMousePos()), middle, before / shown.magnify), 0.0);
  shown.magnify_at = {{at.x, at.y}, shown.magnify > 1};
}

void ImageView::drag(Ui& ui) {
  const ImGuiIO& io = ImGui::GetIO();
  dragged_ = dragged_ || ImGui::IsMouseDragging(0, px(3)) || ImGui::IsMouseDragging(1, 1) ||
             ImGui::IsMouseDragging(2, 1);
  if (!dragged_ || length_of(io.MouseDelta) == 0) return;
  if (grip_ == Grip::kCut) return cut_handles_.drag(ui, placement_);
  if (grip_ == Grip::kLegend || (ui.tool == Tool::kProfile && io.MouseDown[0] && !io.KeyShift)) return;
  if (grip_ != Grip::kNone) return move_grip(ui);
  if (ui.scene.presentation.magnify > 1) {
    const glm::dvec2 at =
        glm::max(placement_.to_image((placement_.box.min + placement_.box.max) * 0.5F - io.MouseDelta), 0.0);
    ui.scene.presentation.magnify_at = Auto<2>::of({at.x, at.y});
  } else if (ui.scene.is_cloud()) {
    navigator_.drag(ui, placement_, !io.MouseDown[0] || io.KeyShift);
  }
}

void ImageView::draw_line_at_pointer(Ui& ui) const {
  if (const auto place = place_on_plan(ui, placement_, ImGui::GetMousePos())) draw_profile_at(ui, *place);
}

void ImageView::click(Ui& ui) {
  const LegendRow* row = legend_row_under_pointer();
  if (row == nullptr) return navigator_.click(ui, placement_);
  const Model& model = *ui.stage.model();
  const CategoryList list{*model.cloud, model.paint.field, model.paint.categories};
  hold_view(ui);
  row->only.contains(ImGui::GetMousePos()) ? list.show_alone(ui.scene.filtering, row->code)
                                           : list.toggle(ui.scene.filtering, row->code);
}

void ImageView::interact(Ui& ui, const Areas& areas, const Input& input) {
  const Area& area = areas.image;
  const Pane pane("image", areas.all, 0, {0, 0}, kPaneFlags);
  navigator_.fly(ui, input);
  navigator_.update(ui, input);
  hovered_ = held_ = false;
  if (!ui.stage.shows(ui.scene) || area.size().x < 1 || area.size().y < 1) return;
  place(ui, area);
  ImGui::SetCursorScreenPos(area.min);
  ImGui::InvisibleButton("image", area.size(),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  hovered_ = ImGui::IsItemHovered() && whole_.contains(ImGui::GetMousePos());
  held_ = ImGui::IsItemActive();
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActivated()) {
    grip_ = io.MouseDown[0] ? grip_under_pointer(ui) : Grip::kNone;
    const bool is_free = grip_ == Grip::kNone && hovered_ && ui.scene.is_cloud();
    dragged_ = input.double_click && grip_ != Grip::kLegend;
    if (is_free && ui.tool == Tool::kProfile && io.MouseDown[0] && !io.KeyShift) {
      draw_line_at_pointer(ui);
      dragged_ = ui.tool != Tool::kProfile;
    } else if (is_free && input.double_click && ui.tool == Tool::kNone) {
      navigator_.double_click(ui, placement_);
    }
  } else if (ImGui::IsItemActive()) {
    drag(ui);
  } else {
    if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(0) && ui.scene.is_cloud()) {
      // A line may be dragged out, as well as clicked.
      if (ui.tool == Tool::kProfile) {
        if (dragged_ && ui.profile_start && !io.KeyShift) draw_line_at_pointer(ui);
      } else if (!dragged_ && hovered_) {
        click(ui);
      }
    }
    cut_handles_.release();
    grip_ = ImGui::IsItemHovered() ? grip_under_pointer(ui) : Grip::kNone;
  }
  if (grip_ != Grip::kNone)
    ImGui::SetMouseCursor(grip_ == Grip::kWipe ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_Hand);
  if (!hovered_ || io.MouseWheel == 0) return;
  const bool studies_pixels = io.KeyCtrl || ui.bench.frozen || ui.scene.shows_photo() ||
                              ui.scene.presentation.magnify > 1 || ui.scene.lab.panel == LabPanel::kInspector;
  if (!ui.scene.is_cloud() || studies_pixels) return magnify(ui, io.MouseWheel);
  navigator_.zoom(ui, placement_, io.MouseWheel);
}

void ImageView::draw_hints(Ui& ui, const Area& area) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const Frame& frame = ui.stage.frame();
  const Scene& scene = ui.stage.scene();
  ImVec2 at = area.min + ImVec2(px(12), px(scene.is_cloud() && scene.lab.view == LabView::kWipe ? 44 : 12));
  if (scene.is_cloud() && faces_profile(*ui.stage.model(), frame.camera))
    at = ImVec2(placement_.box.min.x + profile_gutter() + px(8), at.y);
  if (ui.has_cloud()) at.y += draw_chips(ui, at, area.max.x - at.x - px(12));
  const auto hint = [&](const char* words, ImU32 colour = palette::kText) {
    draw_tag(list, at, {0, 0}, words, colour);
    at.y += px(28);
  };
  if (scene.is_cloud() && !ui.shows_panel && !ui.presenting && frame.checked &&
      scene.lab.view == LabView::kImage)
    hint(headline_of(scene, frame), colour_of(scene.depth_test));
  if (scene.is_cloud() && ui.bench.frozen) hint("Frozen. Space resumes");
  if (scene.is_cloud() && ui.tool != Tool::kNone) hint(next_click_of(ui), palette::kAccent);
  if (scene.presentation.magnify > 1) hint(Label("Magnified {:.3g} times", scene.presentation.magnify));
  if (scene.is_cloud() && frame.counted && frame.tally.covered == 0) {
    draw_tag(list, (area.min + area.max) * 0.5F, {0.5F, 0.5F},
             Label("The picture is empty: {}", why_empty(*ui.stage.model(), frame.camera)), palette::kRacy);
  }
  const bool has_left_camera = ui.bench.has_left_camera();
  if (!scene.is_cloud() || !(ui.scene.size.given || has_left_camera) || ui.presenting) return;
  begin_floating("fit", at, {0, 0}, {0, 0}, ImGuiWindowFlags_NoBackground);
  if (has_left_camera &&
      button(ui.scene.source.photo.empty() ? "Back to the calibrated camera" : "Back to the photograph",
             "Moving the view leaves the calibration as it is."))
    ui.bench.return_to_camera();
  if (ui.scene.size.given && button(Label("{}x{}: fit to the {}", frame.size.width, frame.size.height,
                                          scene.shows_photo() ? "photograph" : "window"),
                                    "This scene has a size of its own."))
    ui.scene.size = {};
  ImGui::End();
}

void ImageView::decorate(Ui& ui, const Areas& areas) {
  const auto& [all, area, target, caption] = areas;
  const Pane pane("image", all, 0, {0, 0}, kPaneFlags);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (Progress* loading = ui.bench.loading();
      loading != nullptr && (ui.bench.is_switching() || !ui.stage.shows(ui.scene))) {
    draw_tag(list, (area.min + area.max) * 0.5F, {0.5F, 0.5F},
             Label("{}… {:.0f}%", loading->stage(), 100 * loading->fraction()));
  }
  legend_rows_.clear();
  if (!ui.stage.shows(ui.scene)) return;
  place(ui, area);
  const Scene& shown = ui.stage.scene();
  const Overlay overlay{shown,
                        ui.stage.model().get(),
                        ui.stage.frame(),
                        ui.stage.lab,
                        placement_,
                        true,
                        caption,
                        ui.tool == Tool::kNone && caption.empty() ? &legend_rows_ : nullptr,
                        area};
  draw_task_axes(list, shown, ui.stage.frame(), placement_.box);
  if (!target.empty()) target_.draw(ui, target, placement_.box, covered_);
  list.PushClipRect(area.min, {area.max.x, std::max(area.max.y, caption.max.y)});
  draw_overlays(list, overlay);
  if (shown.is_cloud()) cut_handles_.draw(ui, overlay);
  list.PopClipRect();
  if (!ui.stage.is_whole()) {
    const Cloud& cloud = *ui.stage.model()->cloud;
    draw_tag(list, {(area.min.x + area.max.x) / 2, area.min.y + px(12)}, {0.5F, 0},
             cloud.is_complete ? Label("Thinned while moving")
                               : Label("Still loading: {} points so far", grouped(cloud.size())));
  }
  const bool points = hovered_ && grip_ == Grip::kNone;
  if (points && shown.is_cloud() && !ui.presenting && ui.tool != Tool::kProfile)
    navigator_.hover(ui, placement_);
  if (points && shown.has_pixel_threads()) {
    const glm::ivec2 pixel(glm::max(placement_.to_image(ImGui::GetMousePos()) + 0.5, 0.0));
    describe_thread(list, overlay, pixel.x, pixel.y, all);
  }
  const Zoomed zoomed(ui.presenting ? 0.7F : 1);
  for (const Grip grip : {Grip::kFrom, Grip::kTo, Grip::kCentre}) {
    if (const auto place = place_of(ui, grip)) {
      list.AddCircle(*place, px(11), palette::kInk, 0, px(5));
      list.AddCircle(*place, px(11), grip == grip_ ? palette::kText : palette::kAccent, 0, px(2));
    }
  }
  draw_hints(ui, area);
}

void ImageView::present(const Ui& ui) const {
  if (!ui.stage.shows(ui.scene)) return;
  const auto pixels = [](float length) { return static_cast<int>(std::lround(length * density())); };
  const Area& box = placement_.box;
  const ImageRegion& region = placement_.region;
  const glm::vec4 part(region.left, region.top, region.width, region.height);
  ui.stage.screen().presenter().show({pixels(box.min.x), pixels(ImGui::GetIO().DisplaySize.y - box.max.y),
                                      pixels(box.size().x), pixels(box.size().y)},
                                     {part.x, part.y, part.z, part.w},
                                     placement_.zoom() * density() >= kGridZoom);
}

}  // namespace pixelrace
