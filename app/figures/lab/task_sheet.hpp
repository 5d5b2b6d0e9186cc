// What a kernel of a task is given, and how it is launched.
#pragma once

#include "render/tasks/task.hpp"

namespace pixelrace {

void draw_task_sheet(const TaskPtr& task);
float task_sheet_height(const TaskPtr& task, float width);

}  // namespace pixelrace
