#include <set>

#include "app/embedded/embedded.hpp"
#include "app/figures/text/pieces.hpp"
#include "app/figures/text/typeface.hpp"
#include "app/io/images/png.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

std::vector<std::string> from_left_to_right(const std::string& text) {
  std::vector<TextPiece> pieces = cut_into_pieces(to_utf32(text));
  to_visual_order(pieces);
  std::vector<std::string> words(pieces.size());
  std::ranges::transform(pieces, words.begin(),
                         [](const TextPiece& piece) { return to_utf8(piece.letters); });
  return words;
}

TEST(Pieces, KeepJoinedWordsWholeAndRunTheirOwnWay) {
  using Words = std::vector<std::string>;
  EXPECT_EQ(from_left_to_right("a点≤"), (Words{"a", "点", "≤"}));
  EXPECT_EQ(from_left_to_right("e\u0301!"), (Words{"e\u0301", "!"}));
  EXPECT_EQ(from_left_to_right("مسح (جسر) 12"), (Words{"1", "2", " ", "(", "جسر", ")", " ", "مسح"}));
  EXPECT_EQ(from_left_to_right("جسر.ply is"), (Words{"جسر", ".", "p", "l", "y", " ", "i", "s"}));
  EXPECT_EQ(from_left_to_right("\xE9!"), (Words{"\uFFFD", "!"}));
}

TEST(Typeface, FindsEachScriptAmongTheSystemsFonts) {
  Typeface typeface(embedded_file("body-font"), false);
  std::set<std::vector<uint8_t>> pictures;
  const std::u32string letters = U"\U0010FFFD点雲あア한글بجЖ≤→";  // the first is in no font
  for (const char32_t letter : letters) pictures.insert(typeface.rasterise({&letter, 1}, 24).coverage.pixels);
  EXPECT_EQ(pictures.size(), letters.size()) << "scripts/test installs fonts for these";
  EXPECT_LT(typeface.rasterise(U"ببب", 24).advance, 2.5F * typeface.rasterise(U"ب", 24).advance)
      << "joined forms";
}

using Legend = InScratchFolder;

TEST_F(Legend, ShowsAFieldsNameInAnyScript) {
  std::set<std::vector<Rgba>> pictures;
  const std::vector<std::string> names{"??", "Жд", "Щи", "高度", "温差", "سم", "بن"};
  for (const std::string& name : names) {
    write("a.csv", "x,y,z," + name + "\n0,0,0,1\n1,1,1,2\n");
    succeed("render a.csv -o a.png --size 400x300 --colour-by '" + name + "'");
    pictures.insert(read_png("a.png").pixels);
  }
  EXPECT_EQ(pictures.size(), names.size());
}

}  // namespace
}  // namespace pixelrace
