// The editor and the stepper use these to show the result of a check or a run.
#pragma once

#include "app/figures/lab/code_view.hpp"
#include "cuda/emulator/report/report.hpp"

namespace pixelrace {

ImU32 colour_of(emu::Verdict verdict);
const char* title_of(emu::Verdict verdict);

void add_marks(std::vector<LineMark>& marks, const std::vector<emu::Remark>& remarks);
/// Adds the report's remarks, and the lines of its first race if that did harm.
void add_marks(std::vector<LineMark>& marks, const emu::Report& report);

}  // namespace pixelrace
