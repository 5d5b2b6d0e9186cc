#include "app/figures/lab/parts.hpp"

#include "app/figures/lab/code_view.hpp"
#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

struct Sheet {
  TaskPtr task = zbuffer_task();
  TextBuffer declarations;
  std::string launches;
};

Sheet& sheet_of(const TaskPtr& task) {
  static Sheet last;
  if (last.launches.empty() || last.task != task) {
    last = {task, TextBuffer(trimmed(task->declarations(), "\n")), task->launches_in_words()};
  }
  return last;
}

float zoom_for(const Sheet& sheet, float width) {
  return std::max(width / code_size(sheet.declarations).x, 0.75F);
}

}  // namespace

void draw_task_sheet(const TaskPtr& task) {
  Sheet& sheet = sheet_of(task);
  {
    const Zoomed zoomed(zoom_for(sheet, ImGui::GetContentRegionAvail().x));
    draw_code("task", {sheet.declarations}, {0, code_size(sheet.declarations).y});
  }
  paragraph(sheet.launches.c_str());
}

float task_sheet_height(const TaskPtr& task, float width) {
  const Sheet& sheet = sheet_of(task);
  const float below = paragraph_height(sheet.launches.c_str(), width);
  const Zoomed zoomed(zoom_for(sheet, width));
  return code_size(sheet.declarations).y + below;
}

}  // namespace pixelrace
