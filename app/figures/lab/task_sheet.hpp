// What a kernel of a task is given, and how it is launched. A null task is zbuffer.
#pragma once

#include "render/tasks/definition.hpp"

namespace pixelrace {

void draw_task_sheet(const emu::TaskPtr& task);
float task_sheet_height(const emu::TaskPtr& task, float width);

}  // namespace pixelrace
