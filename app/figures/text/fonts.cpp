#include "app/figures/text/fonts.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/embedded/embedded.hpp"
#include "app/figures/text/pieces.hpp"

namespace pixelrace {
namespace {

struct Role {
  const char* file;
  float size;
  bool bold;
};

/// The rows are in the order of Font.
constexpr std::array<Role, 7> kRoles{{{"body-font", 16, false},
                                      {"strong-font", 16, true},
                                      {"strong-font", 22, true},
                                      {"code-font", 16, false},
                                      {"strong-font", 28, true},
                                      {"code-font", 40, false},
                                      {"code-font", 84, false}}};

constexpr std::array<ImWchar, 5> kPlainLetters{0x20, 0xFF, 0x2010, 0x2026, 0};
constexpr std::array<ImWchar, 3> kAscii{0x20, 0x7E, 0}, kPrivateCodes{0xE000, 0xF8FF, 0};

bool is_plain_letter(char32_t letter) {
  return letter <= kPlainLetters[1] || (letter >= kPlainLetters[2] && letter <= kPlainLetters[3]);
}

bool is_own_code(char32_t letter) {
  return letter < kPrivateCodes[0] || (letter > kPrivateCodes[1] && letter < 0xFFFE);
}

Typeface& typeface_of(size_t font) {
  static std::array<std::optional<Typeface>, kRoles.size()> typefaces;
  std::optional<Typeface>& typeface = typefaces[font];
  return typeface ? *typeface : typeface.emplace(embedded_file(kRoles[font].file), kRoles[font].bold);
}

ImFont* add_plain_font(const Role& role, float scale, ImFontConfig config) {
  const std::string_view data = embedded_file(role.file);
  const float size = role.size * scale;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = size < 30 ? 2 : 1;
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(
      const_cast<char*>(data.data()), static_cast<int>(data.size()), std::round(size), &config,
      &role == &kRoles.back() ? kAscii.data() : kPlainLetters.data());
}

/// Returns how many of the codes fit on a line.
size_t first_line(std::u32string_view codes, float width) {
  float used = 0;
  size_t after_space = 0;
  for (size_t i = 0; i < codes.size(); ++i) {
    used += ImGui::CalcTextSize(to_utf8(codes.substr(i, 1)).c_str()).x;
    if (used > width && i > 0 && codes[i] != U' ') return after_space > 0 ? after_space : i;
    constexpr char32_t kFirstIdeograph = 0x3000, kLastIdeograph = 0x9FFF;  // These break anywhere.
    if (codes[i] == U' ' || (codes[i] >= kFirstIdeograph && codes[i] <= kLastIdeograph)) after_space = i + 1;
  }
  return codes.size();
}

}  // namespace

Fonts::Fonts(float scale) : scale_(scale) { add_fonts(); }

bool Fonts::is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; }) ||
         std::ranges::all_of(to_utf32(text), is_plain_letter);
}

GlyphBitmap Fonts::rasterise(size_t font, ImWchar code, float height) const {
  const auto word = private_words_.find(code);
  return typeface_of(font).rasterise(word != private_words_.end() ? word->second : std::u32string(1, code),
                                     height);
}

ImWchar Fonts::code_for(const std::u32string& letters) {
  if (letters.size() == 1 && is_own_code(letters[0])) return static_cast<ImWchar>(letters[0]);
  if (const auto known = private_codes_.find(letters); known != private_codes_.end()) return known->second;
  const auto code = static_cast<ImWchar>(kPrivateCodes[0] + private_codes_.size());
  if (code > kPrivateCodes[1]) {
    has_missing_glyphs_ = true;
    return '?';
  }
  private_words_[code] = letters;
  return private_codes_[letters] = code;
}

std::string Fonts::typeset(std::string_view text, float wrap_width) {
  const auto codes_of = [this](std::span<const TextPiece> pieces) {
    std::u32string codes;
    for (const TextPiece& piece : pieces) codes += static_cast<char32_t>(code_for(piece.letters));
    return codes;
  };
  const std::u32string letters = to_utf32(text);
  std::u32string lines;
  for (size_t start = 0, end = 0; start <= letters.size(); start = end + 1) {
    end = std::min(letters.find(U'\n', start), letters.size());
    std::vector<TextPiece> pieces = cut_into_pieces(std::u32string_view(letters).substr(start, end - start));
    const std::u32string codes = codes_of(pieces);
    for (const char32_t code : codes) request_glyph(static_cast<ImWchar>(code));
    // Lines are broken in the order of typing, and only then put in visual order.
    size_t first = 0;
    do {
      const std::u32string_view rest = std::u32string_view(codes).substr(first);
      const std::span line =
          std::span(pieces).subspan(first, wrap_width > 0 ? first_line(rest, wrap_width) : rest.size());
      to_visual_order(line);
      lines += codes_of(line) + U'\n';
      first += line.size();
    } while (first < pieces.size());
  }
  lines.pop_back();
  return to_utf8(lines);
}

void Fonts::request_glyphs(std::string_view text) {
  if (is_plain(text)) return;
  for (const char32_t letter : to_utf32(text)) {
    if (is_own_code(letter)) request_glyph(static_cast<ImWchar>(letter));
  }
}

bool Fonts::add_missing_glyphs() {
  if (!std::exchange(has_missing_glyphs_, false)) return false;
  if (kPrivateCodes[0] + private_codes_.size() > kPrivateCodes[1]) {
    // Every private code is taken. Text that is still on screen will ask for its glyphs again.
    private_codes_.clear();
    private_words_.clear();
    requested_ = {};
  }
  ImGui::GetIO().Fonts->Clear();
  add_fonts();
  return true;
}

#if IMGUI_VERSION_NUM < 19200

void Fonts::request_glyph(ImWchar code) {
  if (is_plain_letter(code)) return;
  const ImVector<ImFont*>& fonts = ImGui::GetIO().Fonts->Fonts;
  if (requested_[fonts.index_from_ptr(fonts.find(ImGui::GetFont()))].try_emplace(code).second)
    has_missing_glyphs_ = true;
}

void Fonts::add_fonts() {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  std::vector<std::pair<int, const GlyphBitmap*>> rectangles;
  for (size_t font = 0; font < kRoles.size(); ++font) {
    ImFont* added = add_plain_font(kRoles[font], scale_, {});
    for (auto& [code, picture] : requested_[font]) {
      const GlyphBitmap& drawn =
          picture ? *picture : picture.emplace(rasterise(font, code, std::round(kRoles[font].size * scale_)));
      const ImVec2 offset(static_cast<float>(drawn.left), static_cast<float>(drawn.top));
      rectangles.emplace_back(atlas.AddCustomRectFontGlyph(added, code, drawn.coverage.width,
                                                           drawn.coverage.height, drawn.advance, offset),
                              &drawn);
    }
  }
  if (rectangles.empty()) return;
  atlas.TexDesiredWidth = 4096;
  unsigned char* pixels = nullptr;
  int width = 0, height = 0;
  atlas.GetTexDataAsAlpha8(&pixels, &width, &height);
  for (const auto& [index, drawn] : rectangles) {
    const ImFontAtlasCustomRect& place = *atlas.GetCustomRectByIndex(index);
    for (int y = 0; y < place.Height && place.IsPacked(); ++y)
      std::copy_n(&drawn->coverage.at(0, y), place.Width,
                  pixels + static_cast<ptrdiff_t>(place.Y + y) * width + place.X);
  }
}

#else  // Later versions ask for each glyph as they meet it.

void Fonts::request_glyph(ImWchar /*code*/) {}

void Fonts::add_fonts() {
  static ImFontLoader loader;
  loader.FontBakedLoadGlyph = [](ImFontAtlas* atlas, ImFontConfig* source, ImFontBaked* baked, void* /*data*/,
                                 ImWchar code, ImFontGlyph* glyph, float* advance) {
    const float density = baked->RasterizerDensity;
    const size_t font = atlas->Fonts.find_index(source->DstFont);
    const GlyphBitmap drawn =
        static_cast<const Fonts*>(atlas->UserData)->rasterise(font, code, baked->Size * density);
    (advance != nullptr ? *advance : glyph->AdvanceX) = drawn.advance / density;
    if (advance != nullptr) return true;
    glyph->PackId = ImFontAtlasPackAddRect(atlas, drawn.coverage.width, drawn.coverage.height);
    if (glyph->PackId == ImFontAtlasRectId_Invalid) return false;
    const auto units = [density](int pixels) { return static_cast<float>(pixels) / density; };
    glyph->Codepoint = code;
    glyph->Visible = true;
    glyph->X0 = units(drawn.left);
    glyph->X1 = units(drawn.left + drawn.coverage.width);
    glyph->Y0 = units(drawn.top);
    glyph->Y1 = units(drawn.top + drawn.coverage.height);
    ImFontAtlasBakedSetFontGlyphBitmap(
        atlas, baked, source, glyph, ImFontAtlasPackGetRect(atlas, glyph->PackId),
        drawn.coverage.pixels.data(), ImTextureFormat_Alpha8, drawn.coverage.width);
    return true;
  };
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.UserData = this;
  for (const Role& role : kRoles) {
    ImFontConfig own, behind;
    own.GlyphExcludeRanges = kPrivateCodes.data();
    add_plain_font(role, scale_, own);
    behind.MergeMode = true;
    behind.FontLoader = &loader;
    atlas.AddFont(&behind);
  }
}

#endif

}  // namespace pixelrace
