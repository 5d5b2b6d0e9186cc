#include "app/figures/style/theme.hpp"

#include <array>
#include <initializer_list>

#include "app/embedded/embedded.hpp"

namespace pixelrace {
namespace {

// File names may be in any script that the font has: Latin, Greek and Cyrillic.
constexpr std::array<ImWchar, 11> kManyGlyphs{0x20,   0x24F,  0x370,  0x4FF,  0x1E00, 0x1EFF,
                                              0x2010, 0x2026, 0xFFFD, 0xFFFD, 0};
constexpr std::array<ImWchar, 5> kFewGlyphs{0x20, 0xFF, 0x2010, 0x2026, 0};

void add_font(const char* name, float size, const ImWchar* glyphs) {
  const std::string_view data = embedded_file(name);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = size < 30 ? 2 : 1;
  ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(data.data()), static_cast<int>(data.size()),
                                             std::round(size), &config, glyphs);
}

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

}  // namespace

UiContext::UiContext(float scale, [[maybe_unused]] float density, bool for_window)
    : scale_(scale), previous_(ImGui::GetCurrentContext()), context_(ImGui::CreateContext()) {
  ImGui::SetCurrentContext(context_);
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.UserData = &scale_;
  float font_scale = scale;
#if IMGUI_VERSION_NUM < 19200  // later versions follow the density by themselves
  font_scale *= density;
  io.FontGlobalScale = 1 / density;
#endif
  const ImWchar* glyphs = for_window ? kManyGlyphs.data() : kFewGlyphs.data();
  add_font("body-font", 16 * font_scale, glyphs);
  add_font("strong-font", 16 * font_scale, glyphs);
  add_font("strong-font", 22 * font_scale, glyphs);
  add_font("code-font", 16 * font_scale, kFewGlyphs.data());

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

float px(float length) { return std::round(length * *static_cast<const float*>(ImGui::GetIO().UserData)); }

}  // namespace pixelrace
