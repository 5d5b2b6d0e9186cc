#include "app/ui/context/tools.hpp"
#include "app/ui/shell/bars.hpp"

namespace pixelrace {

float sequence_bar_height(const Ui& ui) {
  return ui.bench.frame_count() > 0 ? std::round(ImGui::GetFrameHeight() + px(16)) : 0;
}

void draw_sequence_bar(Ui& ui, const Area& area) {
  Workbench& bench = ui.bench;
  const size_t count = bench.frame_count();
  if (count == 0 || area.empty()) return;
  const Pane pane("sequence", area, palette::kCard, {px(14), px(8)},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  if (button(bench.plays_frames() ? "Pause###play" : "Play###play", "Ten frames a second. Space", px(64)))
    play_frames(ui);
  ImGui::SameLine();
  const float words = std::min(px(330), ImGui::GetContentRegionAvail().x / 2);
  const auto last = static_cast<double>(count - 1);
  double fraction = static_cast<double>(bench.wanted_frame()) / last;
  if (slider(fraction, ImGui::GetContentRegionAvail().x - words, false))
    show_frame(ui, static_cast<size_t>(std::round(clamped(fraction, 0.0, 1.0) * last)));
  tooltip("Left and Right go from frame to frame.");
  ImGui::SameLine(0, px(14));
  ImGui::AlignTextToFramePadding();
  text(Label("{} of {}", grouped(bench.wanted_frame() + 1), grouped(count)), palette::kDim);
  ImGui::SameLine(0, px(10));
  clipped_text(ui.scene.sequence->frames[bench.wanted_frame()].name.c_str(), ImGui::GetContentRegionAvail().x,
               palette::kText);
}

}  // namespace pixelrace
