// What stands under the editor: a verdict, a cost, a failure, or what to do next.
#pragma once

#include "app/figures/lab/panel.hpp"

namespace pixelrace {

void draw_card(const LabContext& lab, KernelEditor& editor);

/// Null unless the kernel on show could not draw the picture.
const emu::KernelError* failure_of(const LabContext& lab);
/// A kernel that passes the check may still fail on the picture's far larger input, and that comes first.
const GradedCheck* check_on_show(const LabContext& lab, const KernelEditor::Tab& tab);

}  // namespace pixelrace
