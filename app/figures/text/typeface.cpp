#include "app/figures/text/typeface.hpp"

#include <fontconfig/fontconfig.h>
#include <hb-ft.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

template <auto kRelease>
struct Releaser {
  template <class T>
  void operator()(T* thing) const {
    kRelease(thing);
  }
};
template <class T, auto kRelease>
using Owned = std::unique_ptr<T, Releaser<kRelease>>;

/// A bitmap must fit across the widest atlas.
constexpr int kWidestBitmap = 4000;

struct PlacedGlyph {
  unsigned index;
  /// The position is in 64ths of a pixel, with y up from the baseline.
  FT_Vector pen;
};

std::vector<PlacedGlyph> shape(FT_Face face, std::u32string_view letters, float& advance) {
  const Owned<hb_font_t, hb_font_destroy> font(hb_ft_font_create_referenced(face));
  const Owned<hb_buffer_t, hb_buffer_destroy> buffer(hb_buffer_create());
  const std::vector<uint32_t> codes(letters.begin(), letters.end());
  hb_buffer_add_utf32(buffer.get(), codes.data(), static_cast<int>(codes.size()), 0, -1);
  hb_buffer_guess_segment_properties(buffer.get());
  hb_shape(font.get(), buffer.get(), nullptr, 0);
  unsigned count = 0;
  const hb_glyph_info_t* glyphs = hb_buffer_get_glyph_infos(buffer.get(), &count);
  const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer.get(), nullptr);
  std::vector<PlacedGlyph> placed(count);
  FT_Pos pen = 0;
  for (unsigned i = 0; i < count; ++i) {
    placed[i] = {glyphs[i].codepoint, {pen + places[i].x_offset, places[i].y_offset}};
    pen += places[i].x_advance;
  }
  advance = static_cast<float>(pen) / 64;
  return placed;
}

/// Calls `use(x, y, coverage)` for the glyphs' pixels, with y down from the baseline.
template <class Use>
void for_each_pixel(FT_Face face, std::vector<PlacedGlyph> glyphs, const Use& use) {
  for (PlacedGlyph& glyph : glyphs) {
    FT_Set_Transform(face, nullptr, &glyph.pen);
    const FT_Error error =
        FT_Load_Glyph(face, glyph.index, FT_LOAD_RENDER | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP);
    FT_Set_Transform(face, nullptr, nullptr);
    const FT_GlyphSlotRec& slot = *face->glyph;
    for (int y = 0; error == 0 && y < static_cast<int>(slot.bitmap.rows); ++y) {
      for (int x = 0; x < static_cast<int>(slot.bitmap.width) && slot.bitmap_left + x < kWidestBitmap; ++x)
        use(slot.bitmap_left + x, y - slot.bitmap_top, slot.bitmap.buffer[y * slot.bitmap.pitch + x]);
    }
  }
}

/// Joiners and direction marks need no glyph.
bool is_invisible(char32_t letter) {
  return hb_unicode_general_category(hb_unicode_funcs_get_default(), letter) ==
             HB_UNICODE_GENERAL_CATEGORY_FORMAT ||
         (letter >= 0xFE00 && letter <= 0xFE0F);
}

}  // namespace

struct Typeface::State {
  using Face = Owned<FT_FaceRec, FT_Done_Face>;

  bool bold = false;
  Owned<FT_LibraryRec_, FT_Done_FreeType> library;
  Face own;
  /// These are listed only when a letter needs them, since fontconfig may have to look at every font first.
  Owned<FcFontSet, FcFontSetDestroy> system_fonts;
  std::map<int, Face> opened;

  void list_system_fonts() {
    const char* name = bold ? "sans-serif:bold:scalable" : "sans-serif:scalable";
    const Owned<FcPattern, FcPatternDestroy> wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name)));
    FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result = FcResultMatch;
    system_fonts.reset(FcFontSort(nullptr, wanted.get(), FcFalse, nullptr, &result));
  }

  /// Returns null if the font cannot be opened, or has no outlines.
  FT_Face open(int rank) {
    const auto [entry, is_new] = opened.try_emplace(rank);
    FcChar8* file = nullptr;
    int index = 0;
    FT_Face face = nullptr;
    FcPatternGetInteger(system_fonts->fonts[rank], FC_INDEX, 0, &index);
    if (is_new && FcPatternGetString(system_fonts->fonts[rank], FC_FILE, 0, &file) == FcResultMatch &&
        FT_New_Face(library.get(), reinterpret_cast<const char*>(file), index, &face) == 0)
      entry->second.reset(face);
    return entry->second && FT_IS_SCALABLE(entry->second) ? entry->second.get() : nullptr;
  }

  /// Returns the best font that has all the letters, or null if none has.
  FT_Face face_with(std::u32string_view letters) {
    const auto covers = [&](const auto& has) {
      return std::ranges::all_of(letters,
                                 [&](char32_t letter) { return is_invisible(letter) || has(letter) != 0; });
    };
    if (covers([&](char32_t letter) { return FT_Get_Char_Index(own.get(), letter); })) return own.get();
    if (!system_fonts) list_system_fonts();
    for (int rank = 0; system_fonts && rank < system_fonts->nfont; ++rank) {
      FcCharSet* known = nullptr;
      FcPatternGetCharSet(system_fonts->fonts[rank], FC_CHARSET, 0, &known);
      if (!covers([&](char32_t letter) { return FcCharSetHasChar(known, letter); })) continue;
      if (FT_Face face = open(rank)) return face;
    }
    return nullptr;
  }
};

Typeface::Typeface(std::string_view font_file, bool bold) : state_(std::make_unique<State>()) {
  FT_Library library = nullptr;
  FT_Face own = nullptr;
  state_->bold = bold;
  if (FT_Init_FreeType(&library) != 0) throw Error("FreeType cannot start");
  state_->library.reset(library);
  if (FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(font_file.data()), std::ssize(font_file),
                         0, &own) != 0)
    throw Error("FreeType cannot read the built-in font");
  state_->own.reset(own);
}

Typeface::~Typeface() = default;

GlyphBitmap Typeface::rasterise(std::u32string_view letters, float height) {
  FT_Face own = state_->own.get(), face = state_->face_with(letters);
  if (face == nullptr) face = state_->face_with(letters.substr(0, 1));
  if (face == nullptr) face = own;  // It draws a box for an unknown letter.
  // Dear ImGui sizes a font by its line, and rounds the baseline in this way.
  const float per_unit = height / static_cast<float>(own->ascender - own->descender);
  const auto baseline = static_cast<int>(per_unit * static_cast<float>(own->ascender)) + 1;
  FT_Set_Char_Size(face, 0, std::lround(64 * per_unit * static_cast<float>(own->units_per_EM)), 72, 72);

  GlyphBitmap result;
  const std::vector<PlacedGlyph> glyphs = shape(face, letters, result.advance);
  // The box has a clear border of one pixel, or a neighbour in the atlas would bleed in.
  int left = -1, top = -1, right = 2, bottom = 2;
  for_each_pixel(face, glyphs, [&](int x, int y, uint8_t /*coverage*/) {
    left = std::min(left, x - 1);
    top = std::min(top, y - 1);
    right = std::max(right, x + 2);
    bottom = std::max(bottom, y + 2);
  });
  result.coverage = {right - left, bottom - top};
  result.left = left;
  result.top = baseline + top;
  for_each_pixel(face, glyphs, [&](int x, int y, uint8_t coverage) {
    uint8_t& pixel = result.coverage.at(x - left, y - top);
    pixel = std::min(pixel + coverage, 255);
  });
  return result;
}

}  // namespace pixelrace
