// What stands under the editor: a verdict, a cost, a failure, or what to do next.
#pragma once

#include "app/figures/lab/panel.hpp"

namespace pixelrace {

void draw_card(const LabContext& lab, KernelDesk& desk);

/// Null unless the kernel on show could not draw the picture.
const ptx::KernelError* failure_of(const LabContext& lab);
/// A kernel that passes the check may still fail on the picture's far larger input, and that comes first.
const Examined* check_on_show(const LabContext& lab, const KernelDesk::Sheet& sheet);

}  // namespace pixelrace
