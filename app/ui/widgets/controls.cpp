#include "app/ui/widgets/controls.hpp"

#include <algorithm>

namespace pixelrace {

bool begin_dialog(const char* title, bool open, float width, float most_height) {
  if (open && !ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  width = std::min(width, screen.x);
  ImGui::SetNextWindowPos({screen.x / 2, std::max(screen.y - most_height, 0.0F) / 2}, ImGuiCond_Always,
                          {0.5F, most_height > 0 ? 0 : 0.5F});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, screen.y});
  if (!ImGui::BeginPopupModal(
          title, nullptr,
          ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize))
    return false;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(10)});
  text(title, palette::kText, Font::kLarge);
  ImGui::PopStyleVar();
  return true;
}

void end_dialog(bool open) {
  if (!open) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void begin_floating(const char* id, ImVec2 at, ImVec2 pivot, ImVec2 padding, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(at, ImGuiCond_Always, pivot);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::Begin(id, nullptr,
               flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar();
}

const char* plain_word_for(const char* term) {
  const std::string_view word = term;
  return word == "edl" ? "outlines" : word == "resolve" ? "colour" : word == "measure" ? "count" : term;
}

void fact(const char* name, const char* value) {
  const float start = ImGui::GetCursorPosX();
  text(name, palette::kDim);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), start + px(92)));
  paragraph(value, palette::kText);
}

bool list_item(int id, const char* words, bool selected, ImU32 colour, float width) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  ImGui::PushID(id);
  const bool pressed = ImGui::Selectable("##item", selected, 0, {width, 0});
  ImGui::PopID();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), true);
  list.AddText({at.x, ImGui::GetItemRectMin().y + std::floor(ImGui::GetStyle().ItemSpacing.y / 2)}, colour,
               Typeset(words));
  list.PopClipRect();
  return pressed;
}

bool clipped_text(const char* words, float width, ImU32 colour) {
  const bool pressed = ImGui::InvisibleButton("text", {std::max(width, 1.0F), ImGui::GetFrameHeight()});
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), true);
  list.AddText(ImGui::GetItemRectMin() + ImVec2(0, ImGui::GetStyle().FramePadding.y), colour, Typeset(words));
  list.PopClipRect();
  return pressed;
}

bool heading_with_button(const char* words, const char* label, const char* help) {
  const float width = ImGui::CalcTextSize(label).x + px(16),
              right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
  heading(words, width + px(8));
  ImGui::SameLine(right - width);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, px(1)});
  const bool pressed = button(label, help, width);
  ImGui::PopStyleVar();
  return pressed;
}

bool tint_button(std::optional<Rgb> tint, const char* help) {
  const ImVec2 size(px(18), ImGui::GetFrameHeight()), centre = ImGui::GetCursorScreenPos() + size * 0.5F;
  const bool pressed = ImGui::InvisibleButton("tint", size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (tint) list.AddCircleFilled(centre, px(7), opaque(*tint));
  if (!tint || ImGui::IsItemHovered())
    list.AddCircle(centre, px(6), ImGui::IsItemHovered() ? palette::kText : palette::kDim, 0, px(15) / 10);
  tooltip(help);
  return pressed;
}

bool slider(double& fraction, float width, bool dim) {
  const float radius = px(6), travel = std::max(width - 2 * radius, 1.0F);
  const ImVec2 start = ImGui::GetCursorScreenPos() + ImVec2(radius, ImGui::GetFrameHeight() / 2),
               half(0, px(2));
  ImGui::InvisibleButton("slider", {std::max(width, 1.0F), ImGui::GetFrameHeight()});
  const bool dragged =
      ImGui::IsItemActive() && (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0);
  if (dragged) fraction = (ImGui::GetMousePos().x - start.x) / travel;
  fraction = clamped(fraction, 0.0, 1.0);
  const ImVec2 knob = start + ImVec2(static_cast<float>(fraction) * travel, 0);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start - half, start + ImVec2(travel, 0) + half, palette::kHovered, half.y);
  if (!dim) list.AddRectFilled(start - half, knob + half, palette::kAccent, half.y);
  list.AddCircleFilled(knob, radius, dim && !ImGui::IsItemHovered() ? palette::kDim : palette::kText);
  return dragged;
}

bool accent_button(const char* label, float width) {
  return coloured_button(label, palette::kAccent, palette::kInk, {width, 0});
}

}  // namespace pixelrace
