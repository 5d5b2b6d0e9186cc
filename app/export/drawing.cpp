#include "app/export/composing.hpp"

#include <imgui.h>

#include <algorithm>
#include <glm/glm.hpp>

#include "app/figures/style/theme.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {
namespace {

struct ClippedTriangle {
  std::array<ImDrawVert, 3> corners;
  PixelRect clip;
};

/// Dear ImGui's output, copied out so that any thread can paint it.
struct Drawing {
  std::vector<ClippedTriangle> triangles;
  Raster<uint8_t> glyphs;
};

glm::vec4 unpack(Rgba colour) {
  return glm::vec4(colour & 255, colour >> 8 & 255, colour >> 16 & 255, colour >> 24) / 255.0F;
}

void blend(Rgba& pixel, const glm::vec4& over) {
  if (over.a <= 0) return;
  const glm::vec4 under = unpack(pixel);
  const float kept = under.a * (1 - over.a), alpha = over.a + kept;
  const glm::uvec4 bytes(
      glm::clamp(glm::vec4((glm::vec3(over) * over.a + glm::vec3(under) * kept) / alpha, alpha), 0.0F, 1.0F) *
          255.0F +
      0.5F);
  pixel = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}

#if IMGUI_VERSION_NUM < 19200

void prepare_atlas(ImGuiIO& io) {
  if (!io.Fonts->IsBuilt()) io.Fonts->Build();
}

Raster<uint8_t> copy_of_atlas(ImGuiIO& io) {
  Raster<uint8_t> atlas(io.Fonts->TexWidth, io.Fonts->TexHeight);
  std::copy_n(io.Fonts->TexPixelsAlpha8, atlas.pixels.size(), atlas.pixels.begin());
  return atlas;
}

#else  // Later versions add glyphs as they meet them, but only for a renderer that says it can follow.

void prepare_atlas(ImGuiIO& io) { io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures; }

Raster<uint8_t> copy_of_atlas(ImGuiIO& io) {
  const ImTextureData& texture = *io.Fonts->TexData;
  Raster<uint8_t> atlas(texture.Width, texture.Height);
  for (size_t i = 0; i < atlas.pixels.size(); ++i)
    atlas.pixels[i] = texture.Pixels[(i + 1) * texture.BytesPerPixel - 1];
  return atlas;
}

#endif

Drawing record_drawing(Size size, float scale, const std::function<void()>& draw) {
  UiContext context(scale, 1);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  Drawing drawing;
  // Tables and windows take a few frames to find their sizes, once all their letters are known.
  for (int frame = 0; frame < 4; ++frame) {
    if (context.fonts().add_missing_glyphs()) frame = 0;
    prepare_atlas(io);
    ImGui::NewFrame();
    draw();
    ImGui::Render();
  }
  drawing.glyphs = copy_of_atlas(io);

  const ImDrawData& data = *ImGui::GetDrawData();
  for (int index = 0; index < data.CmdListsCount; ++index) {
    const ImDrawList& list = *data.CmdLists[index];
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const ImVec4& clip = command.ClipRect;
      ClippedTriangle triangle{.clip = {std::max(static_cast<int>(clip.x), 0),
                                        std::max(static_cast<int>(clip.y), 0),
                                        std::min(static_cast<int>(clip.z), size.width),
                                        std::min(static_cast<int>(clip.w), size.height)}};
      for (unsigned i = 0; i < command.ElemCount; ++i) {
        triangle.corners[i % 3] = list.VtxBuffer[static_cast<int>(
            command.VtxOffset + list.IdxBuffer[static_cast<int>(command.IdxOffset + i)])];
        if (i % 3 == 2) drawing.triangles.push_back(triangle);
      }
    }
  }
  return drawing;
}

float coverage_at(const Raster<uint8_t>& glyphs, float u, float v) {
  const glm::vec2 at =
      glm::vec2(u * static_cast<float>(glyphs.width), v * static_cast<float>(glyphs.height)) - 0.5F;
  const glm::ivec2 corner(glm::floor(at));
  const auto texel = [&](int dx, int dy) {
    return static_cast<float>(glyphs.at(std::clamp(corner.x + dx, 0, glyphs.width - 1),
                                        std::clamp(corner.y + dy, 0, glyphs.height - 1)));
  };
  const glm::vec2 t = glm::fract(at);
  return glm::mix(glm::mix(texel(0, 0), texel(1, 0), t.x), glm::mix(texel(0, 1), texel(1, 1), t.x), t.y) /
         255;
}

void paint_triangle(const ClippedTriangle& triangle, const Raster<uint8_t>& glyphs, Image& image,
                    const Progress& progress) {
  auto [a, b, c] = triangle.corners;
  const auto side = [](const ImVec2& from, const ImVec2& to, double x, double y) {
    return (double{to.x} - from.x) * (y - from.y) - (double{to.y} - from.y) * (x - from.x);
  };
  if (side(a.pos, b.pos, c.pos.x, c.pos.y) < 0) std::swap(b, c);
  const double area = side(a.pos, b.pos, c.pos.x, c.pos.y);
  if (!(area > 0)) return;
  const auto within = [](float value, int low, int high) {
    return static_cast<int>(std::clamp<float>(value, static_cast<float>(low), static_cast<float>(high)));
  };
  const PixelRect& clip = triangle.clip;
  if (clip.empty()) return;
  const PixelRect box{within(std::min({a.pos.x, b.pos.x, c.pos.x}), clip.left, clip.right),
                      within(std::min({a.pos.y, b.pos.y, c.pos.y}), clip.top, clip.bottom),
                      within(std::max({a.pos.x, b.pos.x, c.pos.x}) + 1, clip.left, clip.right),
                      within(std::max({a.pos.y, b.pos.y, c.pos.y}) + 1, clip.top, clip.bottom)};
  for (int y = box.top; y < box.bottom; ++y) {
    progress.check();
    for (int x = box.left; x < box.right; ++x) {
      // Sampling just off the centre keeps a pixel on a shared edge from being blended twice.
      const double px = x + 0.50013, py = y + 0.50071;
      const glm::vec3 w(side(b.pos, c.pos, px, py) / area, side(c.pos, a.pos, px, py) / area,
                        side(a.pos, b.pos, px, py) / area);
      if (w.x < 0 || w.y < 0 || w.z < 0) continue;
      glm::vec4 colour = w.x * unpack(a.col) + w.y * unpack(b.col) + w.z * unpack(c.col);
      colour.a *= coverage_at(glyphs, w.x * a.uv.x + w.y * b.uv.x + w.z * c.uv.x,
                              w.x * a.uv.y + w.y * b.uv.y + w.z * c.uv.y);
      blend(image.at(x, y), colour);
    }
  }
}

}  // namespace

void draw_onto(Image& image, float scale, const OnUiThread& on_ui_thread, const Progress& progress,
               const std::function<void()>& draw) {
  Drawing drawing;
  on_ui_thread([&] {
    drawing = record_drawing({image.width, image.height}, std::clamp(scale, 0.4F, 12.0F), draw);
  });
  for (const ClippedTriangle& triangle : drawing.triangles)
    paint_triangle(triangle, drawing.glyphs, image, progress);
}

}  // namespace pixelrace
