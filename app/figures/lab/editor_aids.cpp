// The editor's search bar and its list of completions.
#include <algorithm>

#include "app/figures/lab/parts.hpp"

namespace pixelrace {

void draw_search_bar(KernelEditor& editor) {
  using Which = TextSearch::Which;
  TextSearch& search = editor.search;
  TextBuffer& buffer = editor.tab().buffer;
  if (!search.is_open) return;
  const float width = ImGui::GetContentRegionAvail().x - px(250), step = px(70);
  if (std::exchange(search.takes_focus, false)) ImGui::SetKeyboardFocusHere();
  const std::string before = search.wanted;
  const bool entered = text_field("##wanted", search.wanted, "Find", width);
  search.has_focus = search.has_focus || ImGui::IsItemActive();
  search.takes_focus = entered;
  if (search.wanted != before) search.select(buffer, Which::kHere);
  ImGui::SameLine();
  const bool goes_back = button("Previous", "Shift+Enter or Shift+F3", step);
  ImGui::SameLine();
  const bool goes_on = button("Next", "Enter or F3", step);
  // A button takes the keys from the boxes, so they go back to the text.
  if (goes_back || goes_on) search.has_focus = false;
  if (goes_on || goes_back || entered)
    search.select(buffer,
                  goes_back || (entered && ImGui::GetIO().KeyShift) ? Which::kPrevious : Which::kNext);
  ImGui::SameLine();
  const size_t count = search.matches(buffer).size();
  if (!search.wanted.empty())
    text(Label("{} found", count), count > 0 || search.replaces ? palette::kDim : palette::kRacy);
  ImGui::SameLine(ImGui::GetWindowContentRegionMax().x - px(18));
  if (icon_button(Icon::kClose, "Close. Esc")) search.close();
  if (!search.replaces) return;
  const bool replaces = text_field("##replacement", search.replacement, "Replace with", width);
  search.has_focus = search.has_focus || (search.is_open && ImGui::IsItemActive());
  if (replaces) ImGui::SetKeyboardFocusHere(-1);
  ImGui::SameLine();
  const bool one = button("Replace", "Enter", step);
  ImGui::SameLine();
  const bool all = button("All", nullptr, step);
  if (one || all) search.has_focus = false;
  if (one || all || replaces)
    editor.request = all ? KernelEditor::Request::kReplaceAll : KernelEditor::Request::kReplaceOne;
}

void draw_completion(KernelEditor& editor, const Area& caret) {
  Completion& completion = editor.completion;
  TextBuffer& buffer = editor.tab().buffer;
  if (!editor.takes_keys() || !completion.is_open(buffer)) return;
  float names = 0, helps = 0;
  for (const auto& [name, help] : completion.offers()) {
    names = std::max(names, width_of(name.c_str(), Font::kCode));
    helps = std::max(helps, width_of(help.c_str(), Font::kBody));
  }
  const ImVec2 row(names + helps + px(64), px(21)),
      size(row.x, row.y * static_cast<float>(completion.offers().size())),
      screen = ImGui::GetIO().DisplaySize;
  const float typed =
      caret.size().x * static_cast<float>(buffer.caret() - buffer.start_of_word(buffer.caret()));
  const ImVec2 corner(std::min(caret.min.x - typed - px(6), screen.x - size.x),
                      caret.max.y + size.y < screen.y ? caret.max.y + px(2) : caret.min.y - size.y);
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, palette::kControl);
  ImGui::Begin("completion", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::optional<size_t> clicked;
  for (size_t i = 0; i < completion.offers().size(); ++i) {
    const ImVec2 middle = ImGui::GetCursorScreenPos() + ImVec2(px(6), row.y / 2);
    if (ImGui::Selectable(Label("##{}", i), i == completion.chosen(), 0, row)) clicked = i;
    draw_text(list, middle, {0, 0.5F}, completion.offers()[i].name.c_str(), palette::kText, Font::kCode);
    draw_text(list, middle + ImVec2(names + px(12), 0), {0, 0.5F}, completion.offers()[i].help.c_str(),
              palette::kDim);
    if (i == completion.chosen())
      draw_text(list, middle + ImVec2(row.x - px(12), 0), {1, 0.5F}, "Tab", palette::kAccent);
  }
  ImGui::End();
  ImGui::PopStyleColor();
  ImGui::PopStyleVar(2);
  if (!clicked) return;
  completion.choose(*clicked);
  editor.request = KernelEditor::Request::kComplete;
}

}  // namespace pixelrace
