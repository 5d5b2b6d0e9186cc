// The parts that the editor and the stepper are made of.
#pragma once

#include "app/figures/lab/code_view.hpp"
#include "app/figures/lab/panel.hpp"
#include "app/figures/style/widgets.hpp"
#include "cuda/emulator/report/report.hpp"
#include "cuda/emulator/report/trace.hpp"
#include "render/tasks/task.hpp"

namespace pixelrace {

ImU32 colour_of(emu::Verdict verdict);
const char* title_of(emu::Verdict verdict);

void add_marks(std::vector<LineMark>& marks, const std::vector<emu::Remark>& remarks);
/// Adds the report's remarks, and the lines of its first race if that did harm.
void add_marks(std::vector<LineMark>& marks, const emu::Report& report);

void draw_card(const LabContext& lab, KernelEditor& editor);

/// Null unless the kernel on show could not draw the picture.
const emu::KernelError* failure_of(const LabContext& lab);
/// A kernel that passes the check may still fail on the picture's far larger input, and that comes first.
const GradedCheck* check_on_show(const LabContext& lab, const KernelEditor::Tab& tab);

void draw_task_sheet(const TaskPtr& task);
float task_sheet_height(const TaskPtr& task, float width);

ImU32 colour_of_thread(const emu::Trace& trace, uint32_t thread);

/// Lists the threads' steps in the rest of the window. Returns the position of the one that was clicked.
std::optional<uint64_t> draw_timeline(const emu::Trace& trace, bool interactive);

}  // namespace pixelrace
