#include "app/kernel/text_buffer.hpp"

#include <gtest/gtest.h>

#include "app/kernel/completion.hpp"
#include "app/kernel/search.hpp"
#include "cuda/base/error.hpp"
#include "cuda/base/random.hpp"

namespace pixelrace {
namespace {

using Motion = TextBuffer::Motion;

TEST(TextBuffer, IndentsAsCodeIsTypedAndUndoesAWordAtATime) {
  TextBuffer buffer;
  for (const char letter : std::string("if (a) {\ngo();\n}end"))
    letter == '\n' ? buffer.break_line() : buffer.type({&letter, 1});
  EXPECT_EQ(buffer.text(), "if (a) {\n  go();\n}end");
  buffer.undo();
  EXPECT_EQ(buffer.text(), "if (a) {\n  go();\n}");
  buffer.redo();
  buffer.move(Motion::kTop, true);
  buffer.indent(false);
  EXPECT_EQ(buffer.text(), "  if (a) {\n    go();\n  }end");
}

TEST(TextBuffer, MovesByLettersAndKeepsItsColumn) {
  TextBuffer buffer("aé€b\n\n\txyz");
  buffer.move_to(buffer.place_at(0, 3));
  buffer.erase(Motion::kLeft);
  EXPECT_EQ(buffer.text(), "aéb\n\n\txyz");
  buffer.move_to(buffer.place_at(2, 5));
  buffer.move(Motion::kUp);
  buffer.move(Motion::kDown);
  buffer.move(Motion::kEnd, true);
  EXPECT_EQ(buffer.selected(), "yz");
}

TEST(TextBuffer, UndoesAnyEditsBackToTheStart) {
  const std::string start = "__global__ void k() {\n\t// caf\xE9\n\x80}\n";
  TextBuffer buffer(start);
  Random random(3);
  for (int edit = 0; edit < 2000; ++edit) {
    const auto motion = static_cast<Motion>(random.below(12));
    const uint32_t kind = random.below(11);
    if (kind < 2) buffer.move(motion, kind == 0);
    if (kind == 2 || kind == 3) buffer.type(std::array{"a", "}", "é", "b c\n"}[random.below(4)]);
    if (kind == 4) buffer.erase(motion <= Motion::kWordRight ? motion : Motion::kLeft);
    if (kind == 5) buffer.break_line();
    if (kind == 6) buffer.indent(random.below(2) == 0);
    if (kind == 8) buffer.toggle_comment();
    if (kind == 9) buffer.move_lines(random.below(2) == 0);
    if (kind == 10 && buffer.text().size() < 2000) buffer.duplicate_lines();
    if (kind == 7) random.below(2) == 0 ? buffer.undo() : buffer.redo();
  }
  for (int edit = 0; edit < 2000; ++edit) buffer.undo();
  EXPECT_EQ(buffer.text(), start);
  EXPECT_THROW(buffer.type(std::string(300'000, 'x')), Error);
  EXPECT_EQ(buffer.text(), start);
}

TEST(TextBuffer, CommentsMovesAndDuplicatesLines) {
  TextBuffer buffer("  a;\n\n    b;\nc;");
  buffer.move_to(buffer.start_of(3), true);
  buffer.toggle_comment();
  EXPECT_EQ(buffer.text(), "  // a;\n\n  //   b;\nc;");
  buffer.toggle_comment();
  buffer.move_lines(false);
  EXPECT_EQ(buffer.text(), "c;\n  a;\n\n    b;");
  buffer.move_to(1);
  buffer.duplicate_lines();
  buffer.toggle_comment();
  buffer.type("d");
  EXPECT_EQ(buffer.text(), "c;\n// cd;\n  a;\n\n    b;");
}

TEST(TextBuffer, MatchesBracketsOutsideCommentsAndStrings) {
  TextBuffer buffer("f(a[\")\"], /* ( */ (b)) {");
  using Pair = std::optional<std::pair<size_t, size_t>>;
  for (const auto& [caret, pair] :
       {std::pair<size_t, Pair>{2, {{1, 21}}}, {22, {{21, 1}}}, {0, {}}, {24, {}}}) {
    buffer.move_to(caret);
    EXPECT_EQ(buffer.matching_brackets(), pair) << caret;
  }
}

TEST(TextSearch, GoesRoundAndReplacesAsOneStep) {
  TextBuffer buffer("dx + DX + dx");
  TextSearch search{"dx", "dxdx"};
  search.select(buffer, TextSearch::Which::kPrevious);
  EXPECT_EQ(buffer.selection().first, 10U);
  search.select(buffer, TextSearch::Which::kNext);
  search.replace_one(buffer);
  EXPECT_EQ(buffer.text() + buffer.selected(), "dxdx + DX + dxDX");
  search = {"DX", ""};
  search.replace_all(buffer);
  EXPECT_EQ(buffer.text(), "dxdx +  + dx");
  buffer.undo();
  EXPECT_EQ(buffer.text(), "dxdx + DX + dx");
}

TEST(Completion, OffersCudasNamesTheTasksAndTheTextsOwn) {
  const auto offered = [](const std::string& typed) {
    TextBuffer buffer;
    buffer.type("void draw(Frame fr) { int nearest; " + typed);
    Completion completion;
    completion.update(buffer, *zbuffer_task(), false);
    if (!completion.is_open(buffer)) return std::string();
    completion.accept(buffer);
    return buffer.text().substr(buffer.text().rfind(' ') + 1);
  };
  for (const auto& [typed, whole] : std::vector<std::array<const char*, 2>>{{"threadi", "threadIdx"},
                                                                            {"sync", "__syncthreads"},
                                                                            {"fr.de", "fr.depth"},
                                                                            {"blockIdx.", "blockIdx.x"},
                                                                            {"nea", "nearest"},
                                                                            {"t", ""},
                                                                            {"int", ""},
                                                                            {"other.", ""},
                                                                            {"1.", ""},
                                                                            {"// thr", ""}})
    EXPECT_EQ(offered(typed), whole) << typed;
}

TEST(Highlighting, KnowsCommentsTypesAndCudasOwnWords) {
  const std::string text = "uchar3 c = atomicMin(p, 12); if (\"//\") /* if */";
  const std::vector<Ink> inks = highlight(text);
  const auto ink_of = [&](const char* word) { return inks.at(text.rfind(word)); };
  EXPECT_EQ(ink_of("uchar3"), Ink::kType);
  EXPECT_EQ(ink_of("atomic"), Ink::kCuda);
  EXPECT_EQ(ink_of("if ("), Ink::kKeyword);
  EXPECT_EQ(ink_of("//"), Ink::kLiteral);
  EXPECT_EQ(ink_of(") "), Ink::kPlain);
  EXPECT_EQ(ink_of("if"), Ink::kComment);
}

}  // namespace
}  // namespace pixelrace
