#include "app/figures/style/widgets.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <cstdio>
#include <exception>

namespace pixelrace {
namespace {

using FieldText = std::array<char, 4096>;

FieldText buffer_of(const char* words) {
  UiContext::current().fonts().request_glyphs(words);
  FieldText buffer;
  std::snprintf(buffer.data(), buffer.size(), "%s", words);
  return buffer;
}

/// Each name gets the room that it needs, and an equal share of the rest. Returns the one that was clicked.
template <class DrawButton>
std::optional<size_t> row_of_names(const char* id, Names names, float width, const DrawButton& draw_button) {
  float spare = (width > 0 ? width : ImGui::GetContentRegionAvail().x) + px(2);
  for (const char* name : names) spare -= ImGui::CalcTextSize(name).x + px(2);
  std::optional<size_t> clicked;
  ImGui::PushID(id);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  ImGui::BeginGroup();
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, px(2));
    const float share = std::floor(spare / static_cast<float>(names.size() - i));
    spare -= share;
    if (draw_button(i, names[i], ImVec2(ImGui::CalcTextSize(names[i]).x + share, 0))) clicked = i;
  }
  ImGui::EndGroup();
  ImGui::PopStyleVar();
  ImGui::PopID();
  return clicked;
}

}  // namespace

Pane::~Pane() {
  // An exception leaves Dear ImGui's stacks uneven, and whoever catches it starts a new context.
  if (std::uncaught_exceptions() == 0) ImGui::End();
}

Pane::Pane(const char* id, const Area& box, ImU32 background, ImVec2 padding, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(box.min);
  ImGui::SetNextWindowSize({std::max(box.size().x, 1.0F), std::max(box.size().y, 1.0F)});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, background);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin(id, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor();
}

void text(const char* words, ImU32 colour, Font font) {
  const UsingFont in(font);
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(Typeset(words));
  ImGui::PopStyleColor();
}

void paragraph(const char* words, ImU32 colour, float width) {
  if (width == 0) width = ImGui::GetContentRegionAvail().x;
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + width);
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(Typeset(words, width));
  ImGui::PopStyleColor();
  ImGui::PopTextWrapPos();
}

float paragraph_height(const char* words, float width) {
  if (*words == '\0') return 0;
  return ImGui::CalcTextSize(Typeset(words, width), nullptr, false, width).y +
         ImGui::GetStyle().ItemSpacing.y;
}

void right_aligned(const char* words, ImU32 colour) {
  ImGui::SetCursorPosX(
      ImGui::GetCursorPosX() +
      std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(Typeset(words)).x, 0.0F));
  text(words, colour);
}

void heading(const char* words, float spare) {
  ImGui::Dummy({0, px(3)});
  text(words, palette::kText, Font::kStrong);
  const ImVec2 start(ImGui::GetItemRectMax().x + px(8),
                     std::floor(ImGui::GetItemRectMin().y + ImGui::GetFontSize() * 0.55F));
  ImGui::GetWindowDrawList()->AddLine(
      start, {ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x - spare, start.y},
      palette::kLine);
}

void swatch(Rgb colour) {
  const ImVec2 at = ImGui::GetCursorScreenPos(), size(ImGui::GetFontSize(), ImGui::GetFontSize());
  ImGui::GetWindowDrawList()->AddRectFilled(at, at + size, opaque(colour), px(3));
  ImGui::Dummy(size);
  ImGui::SameLine();
}

bool pointer_rests() {
  static ImVec2 place;
  static double since = 0;
  const ImGuiIO& io = ImGui::GetIO();
  if (io.MousePos.x != place.x || io.MousePos.y != place.y || io.MouseWheel != 0 || ImGui::IsAnyMouseDown() ||
      since > ImGui::GetTime()) {
    place = io.MousePos;
    since = ImGui::GetTime();
  }
  return ImGui::GetTime() - since > 0.35;
}

void tooltip(const char* help) {
  // Whoever has just clicked wants to see what that did.
  static ImVec2 last_click;
  if (ImGui::IsAnyMouseDown()) last_click = ImGui::GetMousePos();
  if (length_of(ImGui::GetMousePos() - last_click) < px(12)) return;
  if (help == nullptr || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) ||
      ImGui::IsAnyItemActive() || !pointer_rests())
    return;
  // It stands beside a narrow panel, and otherwise clear of the item's row, so that it hides no value.
  const ImRect panel = ImGui::GetCurrentWindow()->RootWindow->Rect();
  const ImVec2 screen = ImGui::GetIO().DisplaySize, low = ImGui::GetItemRectMin(),
               high = ImGui::GetItemRectMax();
  const bool is_low = high.y > screen.y - px(120), is_far_right = low.x > screen.x - px(360);
  if (panel.GetWidth() < px(400) && panel.Max.x < screen.x - px(360)) {
    ImGui::SetNextWindowPos({panel.Max.x + px(4), is_low ? high.y : low.y}, ImGuiCond_Always,
                            {0, is_low ? 1.0F : 0.0F});
  } else {
    ImGui::SetNextWindowPos({is_far_right ? high.x : low.x, is_low ? low.y - px(4) : high.y + px(4)},
                            ImGuiCond_Always, {is_far_right ? 1.0F : 0.0F, is_low ? 1.0F : 0.0F});
  }
  ImGui::BeginTooltip();
  paragraph(help, palette::kText, px(340) - ImGui::GetCursorPosX());
  ImGui::EndTooltip();
}

bool button(const char* label, const char* help, float width, bool enabled) {
  ImGui::BeginDisabled(!enabled);
  const bool pressed = ImGui::Button(label, {width, 0});
  ImGui::EndDisabled();
  tooltip(help);
  return pressed;
}

bool coloured_button(const char* label, ImU32 fill, ImU32 ink, ImVec2 size) {
  ImGui::PushStyleColor(ImGuiCol_Button, fill);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, fill == palette::kControl ? palette::kHovered : fill);
  ImGui::PushStyleColor(ImGuiCol_ButtonActive, fill);
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  const bool pressed = ImGui::Button(label, size);
  ImGui::PopStyleColor(4);
  return pressed;
}

bool icon_button(Icon icon, const char* help, bool enabled) {
  const ImVec2 size(px(18), ImGui::GetFrameHeight()), centre = ImGui::GetCursorScreenPos() + size * 0.5F;
  const bool pressed =
      ImGui::InvisibleButton(std::array{"reset", "close", "frame"}[static_cast<size_t>(icon)], size);
  const ImU32 colour = !enabled ? palette::kHovered : ImGui::IsItemHovered() ? palette::kText : palette::kDim;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float radius = px(5), weight = px(15) / 10;
  if (icon == Icon::kClose) {
    for (const float side : {-radius, radius})
      list.AddLine(centre + ImVec2(side, radius) * 0.85F, centre - ImVec2(side, radius) * 0.85F, colour,
                   weight);
  } else if (icon == Icon::kFrame) {
    for (const ImVec2 out : {ImVec2(-1, -1), ImVec2(1, -1), ImVec2(1, 1), ImVec2(-1, 1)}) {
      const ImVec2 corner = centre + out * radius;
      for (const ImVec2 at : {corner - ImVec2(out.x * px(3), 0), corner, corner - ImVec2(0, out.y * px(3))})
        list.PathLineTo(at);
      list.PathStroke(colour, ImDrawFlags_None, weight);
    }
  } else {
    list.PathArcTo(centre, radius, -2.3F, 2.7F, 16);
    list.PathStroke(colour, ImDrawFlags_None, weight);
    const ImVec2 corner = centre + ImVec2(-1.2F, -0.2F) * radius;
    list.AddTriangleFilled(corner, corner + ImVec2(0, -1.1F * radius), corner + ImVec2(1.1F * radius, 0),
                           colour);
  }
  tooltip(help);
  return pressed && enabled;
}

float share_of_line(int count) {
  const auto parts = static_cast<float>(count);
  return std::floor((ImGui::GetContentRegionAvail().x - (parts - 1) * ImGui::GetStyle().ItemSpacing.x) /
                    parts);
}

std::optional<size_t> segments(const char* id, Names names, size_t chosen, float width) {
  return row_of_names(id, names, width, [chosen](size_t i, const char* name, ImVec2 size) {
    return coloured_button(name, i == chosen ? palette::kSelected : palette::kControl,
                           i == chosen ? palette::kText : palette::kDim, size);
  });
}

std::optional<size_t> tabs(const char* id, Names names, size_t chosen, float width) {
  return row_of_names(id, names, width, [chosen](size_t i, const char* name, ImVec2 size) {
    const bool pressed =
        coloured_button(name, 0, i == chosen ? palette::kText : palette::kDim, {size.x, px(28)});
    const ImU32 line = i == chosen              ? palette::kAccent
                       : ImGui::IsItemHovered() ? palette::kDim
                                                : palette::kLine;
    ImGui::GetWindowDrawList()->AddRectFilled({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y - px(2)},
                                              ImGui::GetItemRectMax(), line);
    return pressed;
  });
}

std::optional<std::string> typed_box(const char* shown, float width, ImU32 colour) {
  static std::string typed;  // Only one box is edited at a time.
  FieldText buffer = buffer_of(shown);
  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  if (ImGui::InputText("##typed", buffer.data(), buffer.size(), ImGuiInputTextFlags_AutoSelectAll))
    typed = buffer.data();
  if (ImGui::IsItemActive()) UiContext::current().fonts().request_glyphs(typed);
  ImGui::PopStyleColor();
  if (ImGui::IsItemActivated()) typed = shown;
  if (!ImGui::IsItemDeactivatedAfterEdit() || typed == shown) return std::nullopt;
  return typed;
}

bool text_field(const char* id, std::string& value, const char* hint, float width) {
  FieldText buffer = buffer_of(value.c_str());
  ImGui::SetNextItemWidth(width);
  const auto keep = [](ImGuiInputTextCallbackData* data) {
    static_cast<std::string*>(data->UserData)->assign(data->Buf);
    return 0;
  };
  constexpr ImGuiInputTextFlags kFlags = ImGuiInputTextFlags_EnterReturnsTrue |
                                         ImGuiInputTextFlags_CallbackAlways |
                                         ImGuiInputTextFlags_AutoSelectAll;
  return ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size(), kFlags, keep, &value);
}

void draw_text(ImDrawList& list, ImVec2 at, ImVec2 pivot, const char* words, ImU32 colour, Font font,
               float most_width) {
  const UsingFont in(font);
  const Typeset set(words);
  const ImVec2 natural = ImGui::CalcTextSize(set);
  const float shrink = std::min(most_width / std::max(natural.x, 1.0F), 1.0F);
  const ImVec2 size = natural * shrink;
  list.AddText(ImGui::GetFont(), ImGui::GetFontSize() * shrink,
               {std::floor(at.x - size.x * pivot.x), std::floor(at.y - size.y * pivot.y)}, colour, set);
}

float width_of(const char* words, Font font) {
  const UsingFont in(font);
  return ImGui::CalcTextSize(Typeset(words)).x;
}

void draw_tag(ImDrawList& list, ImVec2 at, ImVec2 pivot, const char* words, ImU32 colour) {
  const UsingFont in(Font::kStrong);
  const Typeset set(words);
  const ImVec2 padding(px(8), px(4)), size = ImGui::CalcTextSize(set) + padding * 2;
  const ImVec2 corner(std::floor(at.x - size.x * pivot.x), std::floor(at.y - size.y * pivot.y));
  list.AddRectFilled(corner, corner + size, palette::kCard, px(5));
  list.AddText(corner + padding, colour, set);
}

}  // namespace pixelrace
