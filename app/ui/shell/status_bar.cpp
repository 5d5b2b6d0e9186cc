#include "app/ui/shell/bars.hpp"

namespace pixelrace {
namespace {

void draw_progress(Progress& progress) {
  ImGui::PushID(&progress);
  text(progress.stage());
  ImGui::SameLine();
  ImGui::ProgressBar(static_cast<float>(progress.fraction()), {px(130), 0},
                     Label("{:.0f}%", 100 * progress.fraction()));
  ImGui::SameLine();
  if (ImGui::Button("Cancel")) progress.cancel();
  ImGui::SameLine(0, px(18));
  ImGui::PopID();
}

}  // namespace

void draw_status_bar(Ui& ui, const Area& area, double frames_per_second) {
  const Pane pane("status", area, palette::kBar,
                  {px(14), std::floor((area.size().y - ImGui::GetFontSize()) / 2)},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  const Frame& frame = ui.stage.frame();
  fmt::memory_buffer times;
  for (const PassTime& pass : std::span(frame.passes).first(frame.pass_count)) {
    fmt::format_to(fmt::appender(times), "{} {:.{}f} ms    ", plain_word_for(pass.name), pass.ms,
                   pass.ms < 1 ? 3 : 1);
  }
  const Label timing("{}{:.0f} fps", std::string_view(times.data(), times.size()), frames_per_second);
  const float timing_left = area.size().x - px(14) - ImGui::CalcTextSize(timing).x;

  ImGui::PushClipRect(area.min, {area.min.x + timing_left - px(14), area.max.y}, true);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(7), 0});
  for (Progress* progress : {ui.bench.loading(), ui.stage.slow_frame(), ui.saves.progress()}) {
    if (progress != nullptr) draw_progress(*progress);
  }
  ImGui::PopStyleVar();
  if (ui.scene.is_program()) {
    text("Kernels run on the emulator", palette::kText, Font::kStrong);
    return ImGui::PopClipRect();
  }
  const Screen& screen = ui.stage.screen();
  text(std::array{"Drawn on the GPU, with interop", "Drawn on the GPU, and copied", "Drawn on the CPU"}.at(
           static_cast<size_t>(screen.route())),
       screen.route() == Route::kInterop ? palette::kAccent : palette::kText, Font::kStrong);
  tooltip(
      "With interop, kernels draw straight into the window's buffer. The command pixelrace doctor says "
      "more.");
  ImGui::SameLine(0, px(14));
  text(ui.stage.abilities().device.c_str(), palette::kDim);
  if (!screen.reason().empty()) {
    ImGui::SameLine(0, px(14));
    text(Label("({})", screen.reason()), palette::kDim);
    tooltip(screen.reason().c_str());
  }
  ImGui::PopClipRect();
  ImGui::SameLine(timing_left);
  text(timing, palette::kDim);
  tooltip(
      "The passes of the last frame, from device events, and the rate while frames are being drawn. A still "
      "picture draws none.");
}

}  // namespace pixelrace
