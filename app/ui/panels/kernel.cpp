#include <algorithm>

#include "app/ui/panels/panels.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

std::array<Range, 2> canvas_ranges(Size size) {
  return {Range{0, size.width - 1.0}, Range{0, size.height - 1.0}};
}

void choose_canvas(Ui& ui) {
  constexpr std::array kSizes{Size{}, Size{320, 160}, Size{100, 50}, Size{32, 16}};
  const auto current = std::find(kSizes.begin(), kSizes.end(), ui.scene.size_or({}));
  const auto chosen =
      segments("canvas", std::array{"window", "320x160", "100x50", "32x16"}, current - kSizes.begin());
  tooltip("A small canvas is enlarged to fill the window, with a grid.");
  if (!chosen) return;
  const Size from = ui.stage.size(), to = *chosen > 0 ? kSizes[*chosen] : ui.stage.room();
  ui.scene.size = {};
  if (*chosen > 0) ui.scene.set_size(to);
  Line::Settings& line = ui.scene.settings<Line>();
  for (Auto<2>* place : {&line.from, &line.to, &ui.scene.settings<Ripple>().centre}) {
    if (!place->given) continue;
    const auto moved = [](double at, int before, int after) {
      return std::round(at * (after - 1) / std::max(before - 1, 1));
    };
    *place =
        Auto<2>::of({moved((*place)[0], from.width, to.width), moved((*place)[1], from.height, to.height)});
  }
}

void draw_line_rows(Ui& ui, Size size) {
  const Line::Settings& line = ui.scene.settings<Line>();
  const std::array<int, 4> whole = Line::Settings().ends(size.width, size.height);
  std::array<double, 4> ends{};
  std::copy(whole.begin(), whole.end(), ends.begin());
  ui.rows.row("from", {std::span(ends).first(2), canvas_ranges(size)});
  ui.rows.row("to", {std::span(ends).last(2), canvas_ranges(size)});
  if (ui.scene.draws_task()) return;
  ui.rows.row("line-method");
  if (line.method == Line::Method::kSmooth) ui.rows.row("line-width");
  constexpr std::array kNotes{
      "Integer arithmetic: the nearest pixel at each step of the longer axis, the same in both directions.",
      "Each pixel's grey is how much of it the line covers.",
      "Lights the pixel where y == int(a*x + b). That is one pixel for each column, so a steep line has "
      "gaps, and a "
      "vertical one, whose slope a divides by zero, is not drawn at all."};
  paragraph(kNotes[static_cast<size_t>(line.method)],
            line.method == Line::Method::kSlope ? palette::kRacy : palette::kDim);
}

void draw_time_rows(Ui& ui) {
  if (ui.bench.level() == nullptr) heading("Time");
  const double minute = 60 * std::max(std::ceil(ui.scene.time / 60) - 1, 0.0);
  const std::array scrubber{Range{ui.scene.time < 0 ? ui.scene.time : 0, minute + 60}};
  ui.rows.row("time", {.sliders = scrubber});
  if (button(ui.bench.playing ? "Pause###play" : "Play###play", "Space", -FLT_MIN))
    ui.bench.playing = !ui.bench.playing;
}

}  // namespace

void draw_canvas_rows(Ui& ui) {
  const Size size = ui.stage.size();
  const std::array<double, 2> extent{static_cast<double>(size.width), static_cast<double>(size.height)};
  ui.rows.row("size", {extent});
  ui.rows.row("magnify");
  if (ui.scene.presentation.magnify > 1)
    ui.rows.row("magnify-at", {std::array{(extent[0] - 1) / 2, (extent[1] - 1) / 2}, canvas_ranges(size)});
}

void draw_parameter_rows(Ui& ui) {
  const Size size = ui.stage.size();
  // In a level, the handles on the picture are enough for the line's ends and the ripple's centre.
  const bool is_level = ui.bench.level() != nullptr;
  if (ui.scene.kind == SceneKind::kLine) {
    if (!is_level) draw_line_rows(ui, size);
  } else {
    for (const Setting& setting : ui.rows.settings()) {
      if (std::string_view(setting.group) != ui.scene.name() ||
          (is_level && std::string_view(setting.key) == "centre"))
        continue;
      const std::array middle = Ripple::Settings().middle(size.width, size.height);
      const std::array ranges = canvas_ranges(size);
      ui.rows.row(setting.key,
                  std::string_view(setting.key) == "centre" ? RowHints{middle, ranges} : RowHints{});
    }
  }
  if (ui.scene.draws_task()) draw_task_rows(ui);
  if (ui.scene.is_animated()) draw_time_rows(ui);
}

void draw_kernel_panel(Ui& ui) {
  const bool is_task = ui.scene.kind == SceneKind::kTask;
  heading("Kernel");
  if (ui.scene.draws_task()) draw_task_tally(ui);
  draw_parameter_rows(ui);
  heading("Canvas");
  if (!is_task) choose_canvas(ui);
  draw_canvas_rows(ui);
  ImGui::Dummy({0, px(6)});
  if (ui.scene.panel() == LabPanel::kNone && (is_task || built_in_assignment(ui.scene.name()) != nullptr)) {
    if (button("Open the kernel in the editor",
               "Its sliders stay live, and the picture shows its blocks and warps. K", -FLT_MIN))
      ui.bench.notices.attempt([&] { edit_kernel(ui); });
  }
  if (ui.scene.draws_task() && !is_task &&
      button("Back to the built-in kernel", "An edited text is kept among the recent files.", -FLT_MIN))
    drop_kernel(ui.scene);
}

}  // namespace pixelrace
