#include "app/embedded/embedded.hpp"
#include "app/figures/style/prose.hpp"
#include "app/ui/shell/actions.hpp"
#include "app/ui/shell/bars.hpp"
#include "cuda/base/text.hpp"

namespace pixelrace {
namespace {

/// A row with no meaning is a heading.
struct HelpRow {
  std::string term, meaning;
};
using HelpRows = std::vector<HelpRow>;

/// Reads the headings of a page of the manual, and its items of the form "- **term:** meaning".
HelpRows rows_of_page(const char* file) {
  HelpRows rows;
  bool is_in_item = false;
  for (const std::string& line : split(embedded_file(file), '\n')) {
    const size_t end = line.find(":** ");
    const bool starts_item = line.starts_with("- **") && end != line.npos;
    if (line.starts_with("## ")) rows.push_back({line.substr(3)});
    if (starts_item) rows.push_back({line.substr(4, end - 4), line.substr(end + 4)});
    if (is_in_item && !starts_item && !line.empty()) rows.back().meaning += ' ' + line;
    is_in_item = (is_in_item || starts_item) && !line.empty();
  }
  for (HelpRow& row : rows) {
    for (size_t at = 0; (at = row.meaning.find("**", at)) != std::string::npos;) row.meaning.erase(at, 2);
  }
  return rows;
}

HelpRows rows_of_keys() {
  HelpRows rows;
  const auto add = [&](const char* title, std::span<const Action> actions,
                       const std::vector<std::string_view>& menus, const HelpRows& more) {
    rows.push_back({title});
    for (const Action& action : actions) {
      if (action.shortcut != nullptr &&
          std::ranges::count(menus, action.menu != nullptr ? action.menu : "") > 0)
        rows.push_back({action.shortcut, action.name});
    }
    rows.insert(rows.end(), more.begin(), more.end());
  };
  add("Kernels", all_actions(), {"Kernel"},
      {{"0 to 9", "Step the thread in that row"}, {"In a level", "Running checks it too"}});
  add("In the editor", editor_actions(), {"Search", "Code", "File"},
      {{"Tab, Enter", "Take the name on offer"},
       {"Right click", "The editor's menu"},
       {"Esc", "Leave the editor"}});
  add("Files", all_actions(), {"File", "Edit"}, {{"Drop files", "Open them"}});
  add("The view", all_actions(), {"View", ""}, {});
  add("Teaching", all_actions(), {"Teach"}, {});
  add("On the picture", {}, {},
      {{"Drag", "Orbit, or move a handle"},
       {"Right or Shift drag", "Pan"},
       {"Wheel", "Zoom to the pointer"},
       {"Ctrl+wheel", "Magnify the pixels"},
       {"Double-click", "Set the pivot"},
       {"Rest on a point", "Its place and attributes"},
       {"Click", "Inspect a pixel of a race"},
       {"W, A, S, D", "Fly; Shift is faster"},
       {"Q, E", "Fly down and up"}});
  return rows;
}

/// A column starts at a heading, if the page has any.
void draw_columns(const HelpRows& rows, size_t most_columns, float term_width) {
  const size_t columns = clamped<size_t>(
      static_cast<size_t>(ImGui::GetContentRegionAvail().x / (2.3F * term_width)), 1, most_columns);
  if (!ImGui::BeginTable("page", static_cast<int>(columns), ImGuiTableFlags_SizingStretchSame)) return;
  const bool has_headings = rows[0].meaning.empty();
  size_t begun = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto& [term, meaning] = rows[i];
    if ((meaning.empty() || !has_headings) && begun < columns &&
        (i + (has_headings ? 3 : 0)) * columns >= begun * rows.size()) {
      ImGui::TableNextColumn();
      ++begun;
    }
    if (meaning.empty()) {
      heading(term.c_str(), px(14));
      continue;
    }
    const float start = ImGui::GetCursorPosX();
    prose(term.c_str(), palette::kAccent, term_width - px(8));
    ImGui::SameLine();
    ImGui::SetCursorPosX(start + term_width);
    prose(meaning.c_str(), palette::kText, ImGui::GetContentRegionAvail().x - px(12));
  }
  ImGui::EndTable();
}

}  // namespace

void draw_help(Ui& ui) {
  if (!begin_dialog("Help", ui.dialog == Dialog::kHelp, px(1140))) return;
  static const std::array kPages{rows_of_page("docs/cuda-on-one-page.md"), rows_of_page("docs/glossary.md"),
                                 rows_of_keys()};
  ImGui::SameLine(px(90));
  if (const auto chosen = tabs("pages", std::array{"CUDA on one page", "Glossary", "Keys and mouse"},
                               static_cast<size_t>(ui.help_page), px(440)))
    ui.help_page = static_cast<HelpPage>(*chosen);
  ImGui::SameLine(ImGui::GetWindowContentRegionMax().x - px(18));
  if (icon_button(Icon::kClose, "Close. Esc")) ui.dialog = Dialog::kNone;
  const auto page = static_cast<size_t>(ui.help_page);
  ImGui::BeginChild(Label("page {}", page), {0, std::min(ImGui::GetIO().DisplaySize.y - px(100), px(620))});
  draw_columns(kPages.at(page), ui.help_page == HelpPage::kKeys ? 3 : 2,
               px(std::array{220.0F, 130.0F, 132.0F}.at(page)));
  ImGui::EndChild();
  end_dialog(ui.dialog == Dialog::kHelp);
}

}  // namespace pixelrace
