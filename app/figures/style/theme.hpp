#pragma once

#include <imgui.h>

#include "app/figures/text/fonts.hpp"
#include "cuda/base/basics.hpp"

namespace pixelrace {

/// Gives the colour with an opacity from 0 to 255.
constexpr ImU32 faded(ImU32 colour, ImU32 opacity) { return (colour & 0xFFFFFFU) | opacity << 24; }

namespace palette {
constexpr ImU32 kBackdrop = opaque(0x0B0D11), kPanel = opaque(0x181C24), kBar = opaque(0x12151B);
constexpr ImU32 kControl = opaque(0x262C38), kHovered = opaque(0x323A4A), kLine = opaque(0x2C3340);
constexpr ImU32 kText = opaque(0xE8EBF1), kDim = opaque(0x939CAD), kInk = opaque(0x0C1116);
constexpr ImU32 kAccent = opaque(0x52C7B8), kSelected = opaque(0x2A5558);
constexpr ImU32 kRacy = opaque(0xF5A030), kError = opaque(0xFF7B72);
constexpr ImU32 kHint = opaque(0xE6C07B), kContested = opaque(0xE86AC8);
constexpr ImU32 kLesson = opaque(0x1B2A30);
constexpr ImU32 kCard = faded(opaque(0x12151B), 0xE6);
}  // namespace palette

/// Gives the colour of text that can be read on this fill.
constexpr ImU32 ink_on(ImU32 fill) {
  return (fill & 255) + 2 * (fill >> 8 & 255) + (fill >> 16 & 255) > 480 ? palette::kInk : palette::kText;
}

/// Owns a Dear ImGui context with the fonts and the theme. That is the current one for as long as this lives.
class UiContext : NonCopyable {
 public:
  /// `density` is framebuffer pixels for each unit of the window.
  UiContext(float scale, float density);
  ~UiContext();

  static UiContext& current();
  float scale() const { return scale_; }
  Fonts& fonts() { return *fonts_; }

 private:
  friend class Zoomed;

  float scale_;
  ImGuiContext* previous_;
  ImGuiContext* context_;
  std::unique_ptr<Fonts> fonts_;
};

/// Scales a length of the design to the current context.
float px(float length);

/// Converts any text to what Dear ImGui must be given to draw or measure it in the current font.
class Typeset {
 public:
  explicit Typeset(const char* words, float wrap_width = 0) : words_(words) {
    if (!Fonts::is_plain(words)) set_ = UiContext::current().fonts().typeset(words, wrap_width);
  }
  operator const char*() const { return set_.empty() ? words_ : set_.c_str(); }

 private:
  const char* words_;
  std::string set_;
};

class UsingFont : NonCopyable {
 public:
  explicit UsingFont(Font font) { ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[static_cast<int>(font)]); }
  ~UsingFont() { ImGui::PopFont(); }
};

/// Text and lengths shrink by `factor` for as long as it lives.
class Zoomed : NonCopyable {
 public:
  explicit Zoomed(float factor);
  ~Zoomed();

 private:
  ImGuiStyle style_;
  float scale_, font_scale_;
  std::optional<UsingFont> font_;
};

/// Returns the largest factor under which `fits()` holds, or about `least` if there is none.
template <class Fits>
float zoom_to_fit(float least, const Fits& fits) {
  float factor = 1;
  while (factor > least) {
    if (const Zoomed zoomed(factor); fits()) break;
    factor *= 0.96F;
  }
  return factor;
}

inline ImVec2 operator+(const ImVec2& a, const ImVec2& b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(const ImVec2& a, const ImVec2& b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(const ImVec2& a, float factor) { return {a.x * factor, a.y * factor}; }
inline float length_of(const ImVec2& v) { return std::hypot(v.x, v.y); }

struct Area {
  ImVec2 min, max;
  ImVec2 size() const { return max - min; }
  ImVec2 centre() const { return (min + max) * 0.5F; }
  bool contains(const ImVec2& p) const { return p.x >= min.x && p.y >= min.y && p.x < max.x && p.y < max.y; }
  bool empty() const { return max.x <= min.x || max.y <= min.y; }
};

}  // namespace pixelrace
