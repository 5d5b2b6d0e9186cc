#include <cctype>

#include "app/figures/overlays.hpp"
#include "app/ui/panels/panels.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

void draw_scene_chooser(Ui& ui) {
  constexpr auto kCloud = static_cast<size_t>(SceneKind::kCloud),
                 kCourse = static_cast<size_t>(SceneKind::kTask);
  static const auto kTitles = [] {
    std::array<std::string, kCourse + 1> titles;
    for (size_t i = 0; i < titles.size(); ++i) {
      titles[i] = i == kCloud ? "point cloud" : i == kCourse ? "course" : PixelKernels::kSceneNames[i];
      titles[i][0] = static_cast<char>(std::toupper(titles[i][0]));
    }
    return titles;
  }();
  std::array<const char*, kTitles.size()> names{};
  for (size_t i = 0; i < names.size(); ++i) names[i] = kTitles[i].c_str();
  const size_t current = ui.bench.level() != nullptr         ? kCourse
                         : ui.scene.kind >= SceneKind::kTask ? names.size()
                                                             : static_cast<size_t>(ui.scene.kind);
  if (const auto chosen = segments("scene", names, current))
    *chosen == kCourse ? ui.bench.resume_course() : ui.bench.switch_to(static_cast<SceneKind>(*chosen));
}

void draw_wrong_count(Ui& ui) {
  const std::optional<Tally> tally = ui.stage.tally();
  const Frame& frame = ui.stage.frame();
  const float top = ImGui::GetCursorPosY();
  if (!ui.has_cloud()) {
    paragraph(ui.stage.is_drawing()     ? "Drawing…"
              : ui.stage.has_given_up() ? "Nothing is drawn."
                                        : "No cloud yet.");
  } else if (const auto& failure = ui.stage.lab.kernel_failure; failure && failure->is_of(ui.scene)) {
    paragraph("Your kernel does not run, so the picture is not its own.", palette::kError);
  } else if (frame.request.blend) {
    paragraph("High quality averages points, so there is no wrong pixel to count.");
  } else if (!frame.checked &&
             (!counts_automatically(ui.model(), ui.stage.abilities()) || ui.stage.has_given_up())) {
    if (button("Count wrong pixels",
               "Compares this frame with the plain kernel's. A cloud this large is counted only when asked.",
               -FLT_MIN)) {
      ui.stage.count_once();
    }
  } else if (!tally) {
    text("Counting…", palette::kDim, Font::kLarge);
  } else if (tally->wrong() == 0 && ui.editor.has_failed()) {
    paragraph(kRightByChance, palette::kRacy);
  } else {
    const ImU32 colour = !frame.checked       ? palette::kDim
                         : tally->wrong() > 0 ? palette::kRacy
                                              : palette::kAccent;
    text(Label("{} wrong pixel{}", grouped(tally->wrong()), tally->wrong() == 1 ? "" : "s"), colour,
         Font::kLarge);
    tooltip("Pixels whose depth or colour is not the nearest point's.");
    text(Label("{:.1f}% of {} covered{}", 100.0 * tally->wrong() / std::max(tally->covered, 1U),
               grouped(tally->covered), frame.simulated ? ", simulated" : ""),
         palette::kDim);
  }
  ImGui::SetCursorPosY(top + px(48));
}

/// This row stands in for the race's controls while the user looks at a scan.
void draw_small_toggle(Ui& ui) {
  const float width =
      row_label("Depth test", "naive races, and atomic is exact. T switches; R opens the race lab.");
  const std::array sides{racing_side(ui.scene), kAtomicTest};
  if (const auto side = segments("test", std::array{name_of(sides[0]), name_of(sides[1])}, 1, width))
    choose_depth_test(ui.scene, sides[*side]);
}

void draw_depth_toggle(Ui& ui) {
  if (!offers_race_lab(ui)) return draw_small_toggle(ui);
  const DepthTest test = ui.scene.depth_test;
  const ImVec2 size(share_of_line(2), px(38));
  for (const DepthTest side : {racing_side(ui.scene), kAtomicTest}) {
    const bool chosen = is_racy(test) == is_racy(side);
    if (side == kAtomicTest) ImGui::SameLine();
    {
      const UsingFont in(Font::kLarge);
      if (coloured_button(name_of(chosen ? test : side), chosen ? colour_of(side) : palette::kControl,
                          chosen ? palette::kInk : palette::kDim, size)) {
        choose_depth_test(ui.scene, side);
      }
    }
    tooltip(is_racy(side) ? "The depth test that races. T switches." : "The exact depth test. T switches.");
  }
  draw_wrong_count(ui);
}

const TabFacts* draw_tabs(Ui& ui) {
  std::array<const TabFacts*, kTabs.size()> offered{};
  std::array<const char*, kTabs.size()> titles{};
  size_t count = 0, current = 0;
  for (const TabFacts& tab : kTabs) {
    if (!tab.is_offered(ui)) continue;
    if (tab.tab == ui.tab) current = count;
    titles[count] = tab.title;
    offered[count++] = &tab;
  }
  if (const auto chosen = tabs("tabs", std::span(titles).first(count), current))
    ui.tab = offered[current = *chosen]->tab;
  return offered[current];
}

}  // namespace

void draw_side_panel(Ui& ui, const Area& area) {
  const Pane pane("side", area, palette::kPanel, {px(14), px(12)},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  draw_scene_chooser(ui);
  const Level* level = ui.bench.level();
  if (Scene& defaults = ui.rows.defaults(); defaults.kernel.level != ui.scene.kernel.level)
    defaults = level != nullptr ? level->scene : Scene();
  if (level != nullptr && !ui.scene.is_program()) {
    ImGui::BeginChild(level->key().c_str());
    draw_level_panel(ui, *level);
    return ImGui::EndChild();
  }
  const TabFacts* tab = nullptr;
  if (ui.scene.is_cloud()) {
    ImGui::Dummy({0, px(2)});
    draw_depth_toggle(ui);
    tab = draw_tabs(ui);
  }

  // Each tab keeps its own scroll position.
  ImGui::PushID(ui.scene.is_cloud() ? static_cast<int>(ui.tab) : -1);
  ImGui::BeginChild("settings", {0, -ImGui::GetFrameHeightWithSpacing() - px(4)});
  if (ui.scene.is_program()) {
    draw_program_panel(ui);
  } else if (tab == nullptr) {
    draw_kernel_panel(ui);
  } else if (ui.bench.model() != nullptr) {
    tab->draw(ui);
  }
  ImGui::EndChild();
  ImGui::PopID();

  ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(4));
  const float width = share_of_line(3);
  if (button("Open…", "A cloud, a CUDA program, a scene, a lesson, or a picture saved by Pixelrace. Ctrl+O",
             width))
    ui.dialog = Dialog::kOpen;
  ImGui::SameLine();
  if (button("Save PNG", "The image as it is, under a fresh name in the working folder. F12", width,
             ui.has_a_picture()))
    save_picture(ui);
  ImGui::SameLine();
  if (button("Export…", "Any size, depth, or numbered frames. Ctrl+E", width, ui.can_draw()))
    ui.dialog = Dialog::kExport;
}

}  // namespace pixelrace
