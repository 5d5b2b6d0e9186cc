#include "app/figures/text/pieces.hpp"

#include <fribidi.h>
#include <hb.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

/// Thai and its like have no spaces, and a line must be able to break somewhere.
constexpr size_t kLongestWord = 24;

hb_script_t script_of(char32_t letter) {
  constexpr char32_t kArabicStretch = 0x640;
  return letter == kArabicStretch ? HB_SCRIPT_ARABIC
                                  : hb_unicode_script(hb_unicode_funcs_get_default(), letter);
}

bool is_mark(char32_t letter) {
  const hb_unicode_general_category_t category =
      hb_unicode_general_category(hb_unicode_funcs_get_default(), letter);
  const bool ends_a_korean_syllable = letter >= 0x1160 && letter <= 0x11FF;
  return category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK || script_of(letter) == HB_SCRIPT_INHERITED ||
         ends_a_korean_syllable;
}

bool stands_alone(hb_script_t script) {
  constexpr std::array kScripts{HB_SCRIPT_COMMON,   HB_SCRIPT_LATIN,  HB_SCRIPT_GREEK,
                                HB_SCRIPT_CYRILLIC, HB_SCRIPT_HAN,    HB_SCRIPT_HIRAGANA,
                                HB_SCRIPT_KATAKANA, HB_SCRIPT_HANGUL, HB_SCRIPT_UNKNOWN};
  return std::ranges::count(kScripts, script) > 0;
}

std::vector<FriBidiLevel> levels_of(std::u32string_view paragraph) {
  const std::vector<FriBidiChar> codes(paragraph.begin(), paragraph.end());
  // Most of the letters decide the direction, since the first often begins a file name in an English message.
  int leftward = 0;
  for (const FriBidiChar code : codes) {
    const FriBidiCharType type = fribidi_get_bidi_type(code);
    if (FRIBIDI_IS_LETTER(type)) leftward += FRIBIDI_IS_RTL(type) ? 1 : -1;
  }
  FriBidiParType direction = leftward > 0 ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
  std::vector<FriBidiLevel> levels(codes.size());
  if (fribidi_log2vis(codes.data(), static_cast<int>(codes.size()), &direction, nullptr, nullptr, nullptr,
                      levels.data()) == 0)
    throw std::bad_alloc();
  return levels;
}

}  // namespace

std::u32string to_utf32(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::vector<FriBidiChar> codes(valid.size());
  const int count = fribidi_charset_to_unicode(FRIBIDI_CHAR_SET_UTF8, valid.data(),
                                               static_cast<int>(valid.size()), codes.data());
  return {codes.begin(), codes.begin() + count};
}

std::string to_utf8(std::u32string_view letters) {
  const std::vector<FriBidiChar> codes(letters.begin(), letters.end());
  std::string text(4 * codes.size() + 1, '\0');
  text.resize(fribidi_unicode_to_charset(FRIBIDI_CHAR_SET_UTF8, codes.data(), static_cast<int>(codes.size()),
                                         text.data()));
  return text;
}

std::vector<TextPiece> cut_into_pieces(std::u32string_view paragraph) {
  std::vector<TextPiece> pieces;
  if (paragraph.empty()) return pieces;
  const std::vector<FriBidiLevel> levels = levels_of(paragraph);
  for (size_t i = 0; i < paragraph.size(); ++i) {
    FriBidiChar letter = paragraph[i];
    const int level = static_cast<unsigned char>(levels[i]);
    if (level % 2 == 1) fribidi_get_mirror_char(letter, &letter);
    const auto continues = [&](const TextPiece& last) {
      if (is_mark(letter)) return last.letters.size() < 2 * kLongestWord;
      const hb_script_t script = script_of(letter);
      return !stands_alone(script) && script == script_of(last.letters[0]) && level == last.level &&
             fribidi_get_bidi_type(letter) != FRIBIDI_TYPE_AN &&
             fribidi_get_bidi_type(letter) != FRIBIDI_TYPE_EN && last.letters.size() < kLongestWord;
    };
    if (pieces.empty() || !continues(pieces.back())) pieces.push_back({.level = level});
    pieces.back().letters += static_cast<char32_t>(letter);
  }
  return pieces;
}

void to_visual_order(std::span<TextPiece> line) {
  if (line.empty()) return;
  for (int level = std::ranges::max_element(line, {}, &TextPiece::level)->level; level > 0; --level) {
    const auto is_inside = [level](const TextPiece& piece) { return piece.level >= level; };
    for (auto run = line.begin(); (run = std::find_if(run, line.end(), is_inside)) != line.end();) {
      const auto end = std::find_if_not(run, line.end(), is_inside);
      std::reverse(std::exchange(run, end), end);
    }
  }
}

}  // namespace pixelrace
