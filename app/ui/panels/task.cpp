#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

void draw_sliders(Ui& ui, const TaskDefinition& task) {
  const KernelRequest &kernel = ui.scene.kernel, &defaults = ui.rows.defaults().kernel;
  TaskValues values = setup_with(task, kernel.values.value()).values;
  const TaskValues standard =
      setup_with(task, defaults.task == kernel.task ? defaults.values.value() : Overrides()).values;
  for (const TaskField& field : task.fields) {
    if (field.is_buffer() || field.follows_the_scene()) continue;
    double& value = values.at(field.name);
    const Range range{field.low, field.high};
    const Edit edit = ui.rows.number({field.name.c_str(), field.help.empty() ? nullptr : field.help.c_str(),
                                      range, range, field.is_whole(), value == standard.at(field.name)},
                                     value);
    if (edit == Edit::kReset) value = standard.at(field.name);
    if (edit != Edit::kNone) ui.scene.kernel.values = to_text(task, values);
  }
}

void draw_block_row(Ui& ui, const TaskDefinition& task) {
  constexpr size_t kMostOffered = 3;
  const std::vector<std::string> checked = task.checked_blocks();
  std::vector<const char*> shapes;
  for (const std::string& shape : std::span(checked).last(std::min(checked.size(), kMostOffered)))
    shapes.push_back(shape.c_str());
  auto& block = ui.scene.kernel.block;
  const auto& standard = ui.rows.defaults().kernel.block;
  const std::string& shown = block.is_given() ? block.text() : task.block;
  constexpr const char* kHelp =
      "The threads in each block of the picture: N, or NxM. A kernel may not suit a shape that is never "
      "checked.";
  const float width = row_label("Block", kHelp) - px(24);
  ImGui::PushID("block");
  const auto chosen = segments("shape", shapes, std::ranges::find(shapes, shown) - shapes.begin(),
                               width - px(66) - ImGui::GetStyle().ItemSpacing.x);
  ImGui::SameLine();
  const std::optional<std::string> typed = typed_box(shown.c_str(), px(66));
  tooltip(kHelp);
  ImGui::SameLine();
  if (icon_button(Icon::kReset, "Reset", block != standard)) block = standard;
  ImGui::PopID();
  if (chosen || typed) block = chosen ? shapes.at(*chosen) : *typed;
}

}  // namespace

void draw_task_tally(Ui& ui) {
  const Frame& frame = ui.stage.frame();
  if (const auto& failure = ui.stage.lab.kernel_failure; failure && failure->is_of(ui.scene))
    return paragraph("The kernel does not run, so this is not its picture.", palette::kError);
  const bool is_shown = ui.stage.shows(ui.scene) && ui.stage.scene().kernel.task == ui.scene.kernel.task;
  if (!is_shown) return text("Drawing…", palette::kDim);
  if (!frame.task_tally && !frame.checked)
    return text(frame.simulated ? "Simulated on the CPU" : "Drawn by the GPU", palette::kDim);
  const auto [results, wrong] =
      frame.task_tally.value_or(TaskTally{frame.tally.covered, frame.tally.wrong()});
  if (wrong == 0 && ui.editor.has_failed()) return paragraph(kRightByChance, palette::kRacy);
  const char* mark = simulated_mark(frame.simulated && ui.bench.level() == nullptr);
  text(results == 1 ? Label("The result is {}{}", wrong > 0 ? "wrong" : "right", mark)
                    : Label("{} of {} {} wrong{}", grouped(wrong), grouped(results),
                            ui.scene.is_cloud() || ui.scene.has_pixel_threads() ? "pixels" : "results", mark),
       wrong > 0 ? palette::kRacy : palette::kAccent);
  tooltip(frame.simulated ? "In one run, simulated on the CPU. Check tries many more."
                          : "In one run on the GPU. Check tries many more.");
}

void draw_task_rows(Ui& ui) {
  const TaskDefinition& task = ui.scene.kernel.task->definition();
  if (ui.scene.kind == SceneKind::kTask) draw_sliders(ui, task);
  draw_block_row(ui, task);
  if (ui.scene.has_pixel_threads()) ui.rows.row("overlay");
  if (task.field(task.picture) == nullptr) return;
  if (bool marks = ui.scene.lab.view == LabView::kFaults; ImGui::Checkbox("Mark wrong pixels", &marks))
    ui.scene.lab.view = marks ? LabView::kFaults : LabView::kImage;
}

}  // namespace pixelrace
