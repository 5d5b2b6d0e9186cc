// The parts that the editor and the stepper are made of.
#pragma once

#include "app/figures/lab/code_view.hpp"
#include "app/figures/lab/panel.hpp"
#include "app/figures/style/prose.hpp"
#include "cuda/emulator/report/report.hpp"
#include "cuda/emulator/report/trace.hpp"
#include "render/tasks/task.hpp"

namespace pixelrace {

ImU32 colour_of(emu::Verdict verdict);
const char* title_of(emu::Verdict verdict);

void add_marks(std::vector<LineMark>& marks, const std::vector<emu::Remark>& remarks);
/// Adds the report's remarks, and the lines of a race that has done harm.
void add_marks(std::vector<LineMark>& marks, const GradedCheck& checked);

void draw_card(const LabContext& lab, KernelEditor& editor);

void draw_program_source(const LabContext& lab, KernelEditor& editor);

void draw_search_bar(KernelEditor& editor);
/// Draws the offers under the caret, which is at this place on the screen.
void draw_completion(KernelEditor& editor, const Area& caret);

/// Null unless the kernel on show could not draw the picture.
const emu::KernelError* failure_of(const LabContext& lab);
/// A kernel that passes the check may still fail on the picture's far larger input, and that comes first.
const GradedCheck* check_on_show(const LabContext& lab, const KernelEditor::Tab& tab);

/// Lists what the kernel is given, as its text would name it, and says how it is launched.
void draw_task_sheet(const Scene& scene);

/// Draws the contested memory and each thread's variables, as large as the rest of the window allows. Without
/// a session there are no buttons.
void draw_board(const emu::Trace& trace, SteppingSession* session);

ImU32 colour_of_thread(const emu::Trace& trace, uint32_t thread);

/// Lists the threads' steps in the rest of the window. Returns the position of the one that was clicked.
std::optional<uint64_t> draw_timeline(const emu::Trace& trace, bool interactive);

}  // namespace pixelrace
