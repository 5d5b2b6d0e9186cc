#include "app/figures/lab/parts.hpp"

#include "cuda/emulator/compiler/names.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

struct Sheet {
  TaskPtr task = zbuffer_task();
  std::string text;
  /// Each row has some members' names, and what they are.
  std::vector<std::pair<std::string, std::string>> rows;
  std::string launches;
};

Sheet sheet_of(const TaskPtr& task, std::string_view text) {
  Sheet sheet{task, std::string(text), {}, task->launches_in_words()};
  const std::string variable = emu::variable_of_type(text, task->definition().struct_name);
  TaskMember last;
  for (const TaskMember& member : members_of(*task)) {
    const std::string name = fmt::format("{}.{}", variable, member.name);
    // A pair such as x0 and y0 has one help, on its first member.
    const bool is_paired = member.help.empty() && member.type == last.type &&
                           sheet.rows.back().first.find(',') == std::string::npos;
    if (is_paired) {
      sheet.rows.back().first += ", " + name;
    } else {
      sheet.rows.emplace_back(
          name, fmt::format("`{}`{}{}", member.type, member.help.empty() ? "" : "  ", member.help));
    }
    last = member;
  }
  return sheet;
}

}  // namespace

void draw_task_sheet(const Scene& scene) {
  static Sheet sheet;
  const std::string_view text = text_of(scene, scene.studied_test());
  if (sheet.launches.empty() || sheet.task != scene.studied_task() || sheet.text != text)
    sheet = sheet_of(scene.studied_task(), text);
  const float start = ImGui::GetCursorPosX();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(10), px(2)});
  for (const auto& [names, meaning] : sheet.rows) {
    pixelrace::text(names.c_str(), palette::kText, Font::kCode);
    ImGui::SameLine();
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), start + px(100)));
    prose(meaning.c_str(), palette::kDim);
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
  prose(sheet.launches.c_str(), palette::kDim);
}

}  // namespace pixelrace
