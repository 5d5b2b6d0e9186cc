#include "app/figures/style/theme.hpp"

#include <initializer_list>

namespace pixelrace {
namespace {

void apply_colours(ImGuiStyle& style) {
  const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
    for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  using namespace palette;
  set(kText, {ImGuiCol_Text});
  set(kDim, {ImGuiCol_TextDisabled});
  set(kPanel, {ImGuiCol_WindowBg});
  set(opaque(0x1D222C), {ImGuiCol_PopupBg});
  set(kBar, {ImGuiCol_MenuBarBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_TableHeaderBg});
  set(kControl, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(kHovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                 ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_Border});
  set(kSelected, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg,
                  ImGuiCol_PlotHistogram});
  set(kAccent, {ImGuiCol_CheckMark, ImGuiCol_NavHighlight});
  set(kLine, {ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  set(0, {ImGuiCol_ScrollbarBg});
  set(0x99000000U, {ImGuiCol_ModalWindowDimBg});
}

float& font_scale() {
#if IMGUI_VERSION_NUM < 19200
  return ImGui::GetIO().FontGlobalScale;
#else
  return ImGui::GetStyle().FontScaleMain;
#endif
}

}  // namespace

UiContext::UiContext(float scale, [[maybe_unused]] float density)
    : scale_(scale), previous_(ImGui::GetCurrentContext()), context_(ImGui::CreateContext()) {
  ImGui::SetCurrentContext(context_);
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.UserData = this;
  float font_pixels = scale;
#if IMGUI_VERSION_NUM < 19200  // Later versions follow the density by themselves.
  font_pixels *= density;
  io.FontGlobalScale = 1 / density;
#endif
  fonts_ = std::make_unique<Fonts>(font_pixels);

  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {14, 12};
  style.FramePadding = {7, 4};
  style.ItemSpacing = {6, 5};
  style.CellPadding = {5, 3};
  style.FrameRounding = style.GrabRounding = style.ChildRounding = 4;
  style.PopupRounding = style.WindowRounding = 6;
  style.ScrollbarSize = 10;
  style.WindowBorderSize = 0;
  style.ScaleAllSizes(scale);
  style.WindowMinSize = {1, 1};
  apply_colours(style);
}

UiContext::~UiContext() {
  ImGui::DestroyContext(context_);
  ImGui::SetCurrentContext(previous_);
}

UiContext& UiContext::current() { return *static_cast<UiContext*>(ImGui::GetIO().UserData); }

Zoomed::Zoomed(float factor)
    : style_(ImGui::GetStyle()), scale_(UiContext::current().scale_), font_scale_(font_scale()) {
  if (factor >= 1) return;
  // ImGui aborts on a font or a scrollbar of no size, which a tiny picture would ask for.
  factor = std::max(factor, 0.01F);
  UiContext::current().scale_ *= factor;
  ImGui::GetStyle().ScaleAllSizes(factor);
  ImGui::GetStyle().WindowMinSize = style_.WindowMinSize;
  ImGui::GetStyle().ScrollbarSize = style_.ScrollbarSize * factor;
  font_scale() *= factor;
  font_.emplace(Font::kBody);
}

Zoomed::~Zoomed() {
  if (!font_) return;
  UiContext::current().scale_ = scale_;
  ImGui::GetStyle() = style_;
  font_scale() = font_scale_;
}

float px(float length) { return std::round(length * UiContext::current().scale()); }

}  // namespace pixelrace
