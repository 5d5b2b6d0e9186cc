// What a student is shown and told when a check fails.
#include "app/state/checking/feedback.hpp"

#include "app/io/files/strings.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Feedback : public WithACompiler {
 protected:
  static const Level& level(const std::string& name) {
    return *built_in_course().level_with("first-week/" + name);
  }
  GradedCheck graded(const Level& of, const std::string& text) {
    Scene scene = of.scene;
    scene.kernel.text = text;
    return grade(scene, &of, progress_);
  }
  GradedCheck slipped(const std::string& name, const char* right, const char* wrong) {
    return graded(level(name), with_replaced(level(name).solution, right, wrong));
  }
  static std::string line(const GradedCheck& checked, const std::string& label) {
    const auto found = std::ranges::find(checked.feedback, label, &FeedbackLine::label);
    return found == checked.feedback.end() ? "" : found->text;
  }

  Progress progress_;
};

bool has_word(const std::string& text, const std::string& word) {
  const std::string lower = lower_case(text);
  for (size_t at = lower.find(word); at != lower.npos; at = lower.find(word, at + 1)) {
    if (at == 0 || std::isalpha(static_cast<unsigned char>(lower[at - 1])) == 0) return true;
  }
  return false;
}

constexpr std::array kTerms{"race",        "warp",     "lane",  "atomic",   "barrier", "shared", "launch",
                            "transaction", "schedule", "fence", "fragment", "shuffle", "guard"};

TEST_F(Feedback, EachUsualMistakeGetsItsOwnAdviceInWordsThatWereTaught) {
  std::string taught;
  for (const Level& each : built_in_course().levels) {
    taught += each.title + ' ' + each.brief + ' ';
    if (each.kind != Level::Kind::kBreak) {
      EXPECT_GE(each.mistakes.size(), 4U) << each.name;
      for (const Level::UsualMistake& mistake : each.mistakes) {
        // Another text than the level's own has to be known by what it does.
        const GradedCheck checked = graded(each, "// mine\n" + mistake.text);
        EXPECT_FALSE(checked.passes()) << mistake.advice;
        EXPECT_EQ(line(checked, "Try"), mistake.advice);
        EXPECT_LE(checked.feedback.size(), 5U) << mistake.advice;
        for (const auto& [label, text] : checked.feedback) {
          for (const char* term : kTerms)
            EXPECT_TRUE(!has_word(text, term) || has_word(taught, term)) << each.name << ": " << text;
        }
      }
    }
    taught += each.moral + ' ';
  }
}

TEST_F(Feedback, AMistakeIsKnownHoweverItIsSpelledAndNoOtherGetsItsAdvice) {
  const GradedCheck own = graded(level("ripple"), R"(__global__ void draw(Ripple r) {
    int col = threadIdx.x + blockDim.x * blockIdx.x, row = threadIdx.y + blockDim.y * blockIdx.y;
    if (col < r.width && row < r.height) {
      int a = col - r.cx, b = row - r.cy;
      r.image[col + row * r.width] = 127 + 127 * cos(2 * M_PI * (sqrt(1.0 * a * a + b * b) / r.wavelength - r.time * r.speed));
    }
  })");
  EXPECT_NE(own.advice.find("`int` drops the fraction. Make `dx`"), std::string::npos) << own.advice;
  EXPECT_EQ(slipped("ripple", "y * t.width + x", "y * t.width + x + 1").advice, "");
  EXPECT_EQ(slipped("guard", "x >= t.width || y >= t.height", "x < t.width || y < t.height").advice, "");
  EXPECT_EQ(slipped("indices", "* blockDim.x", "* 8").advice, "");
  EXPECT_EQ(slipped("atomic-add", "atomicAdd", "int seen = t.bins[bin];\n t.bins[bin] = atomicAdd").advice,
            level("atomic-add").mistakes.at(2).advice);
  EXPECT_EQ(slipped("ripple", "cosf", "sinf").advice, "");
  EXPECT_EQ(slipped("ripple", "t.cy", "t.cx").advice, "");
  EXPECT_EQ(slipped("atomic-add", ", 1)", ", 2)").advice, "");
  EXPECT_EQ(slipped("shuffles", "atomicAdd(t.total, v)", "v = 0").advice, "");
}

TEST_F(Feedback, TheFailingCaseSaysWhoWroteEachPixel) {
  const GradedCheck checked = graded(level("guard"), level("guard").starter);
  const ResultGrid& results = checked.failing_case.value().results;
  ASSERT_EQ(results.cells.size(), 6U * 4);
  // In blocks of 4x2, the thread at (6, 0) is number 10, and that at (0, 1) is number 4.
  const ResultCell& spilled = results.cells[6];
  EXPECT_EQ(spilled.writers, (std::vector<uint32_t>{4, 10}));
  EXPECT_TRUE(spilled.is_wrong && spilled.has_several_writers());
  EXPECT_EQ(spilled.yours.text + " " + spilled.expected.text, "0 255");
  EXPECT_EQ(results.cells[2].writers, std::vector<uint32_t>{2});
  EXPECT_EQ(std::ranges::count(results.cells, true, &ResultCell::is_wrong), results.wrong);
  EXPECT_EQ(line(checked, "Cause"),
            "Two threads wrote pixel (0, 1). One of them stands past the right edge, at (6, 0).");
}

TEST_F(Feedback, EveryBlockInOneCornerLeavesTheRestUnwritten) {
  const GradedCheck checked = graded(level("indices"), level("indices").mistakes.at(1).text);
  for (const ResultCell& cell : checked.failing_case.value().results.cells)
    EXPECT_EQ(cell.writers.size(), cell.index % 6 < 4 && cell.index / 6 < 2 ? 4U : 0U) << cell.index;
  EXPECT_EQ(line(checked, "Cause"), "Every block drew the same corner, and no thread wrote the rest.");
  EXPECT_TRUE(is_explained_by_writers(checked)) << "so no line is marked";
}

TEST_F(Feedback, AFailingCaseHasItsOwnOutputAndTheThreadsThatFault) {
  const GradedCheck printing =
      graded(level("gaps"), with_replaced(level("gaps").starter, "bool lit",
                                          R"(if (x + y == 0) printf("%d wide", t.width); bool lit)"));
  EXPECT_EQ(printing.failing_case.value().printed, "5 wide");
  const FailingCase faulty = slipped("guard", " || y >= t.height", "").failing_case.value();
  EXPECT_EQ(faulty.faulted.size(), 5U) << "the row below a picture of 5 by 9";
  for (const auto& [thread, launch] : faulty.faulted)
    EXPECT_EQ(home_of(faulty.launches.at(launch), thread).y, 9);
  EXPECT_EQ(faulty.results.wrong, 0U) << "the others go on";
}

TEST_F(Feedback, AtomicsAreNoSecondWriter) {
  const ResultCell bin = slipped("atomic-add", ", 1)", ", 2)").failing_case.value().results.cells.at(32);
  EXPECT_EQ(bin.writers.size(), 2U);
  EXPECT_FALSE(bin.has_several_writers());
}

TEST(ResultGrids, ALargeResultIsCutAroundItsFirstWrongElement) {
  for (const size_t width : {0, 100}) {
    for (const size_t index : {0, 4'321, 9'999}) {
      ResultGrid grid{.picture_width = width, .element_bytes = 4, .count = 10'000};
      grid.cut_around(index, 1000);
      EXPECT_EQ(grid.cells.size(), width == 0 ? 64U : 48U * 48);
      EXPECT_EQ(std::ranges::count(grid.cells, 1000 + 4 * index, &ResultCell::address), 1) << index;
      EXPECT_LT(grid.cells.back().index, grid.count);
    }
  }
}

TEST_F(Feedback, AMisspelledNameGetsTheRightOne) {
  for (const auto& [right, wrong, meant] :
       std::vector<std::array<const char*, 3>>{{"threadIdx", "threadidx", "Did you mean `threadIdx`?"},
                                               {"t.width ||", "t.widht ||", "Did you mean `width`?"},
                                               {"t.width ||", "width ||", "Did you mean `t.width`?"},
                                               {"= on_line", "= online", "Did you mean `on_line`?"},
                                               {"lit ?", "banana ?", ""}})
    EXPECT_EQ(line(slipped("indices", right, wrong), "Try"), meant);
}

TEST(CodeInSentences, IsMarkedByItsShape) {
  EXPECT_EQ(with_code_marked(
                "Thread 3 (blockIdx (1, 0)) reads tile[0][1].x. Put a __syncthreads() at 2.5, by \"sum\"."),
            "Thread 3 (`blockIdx` (1, 0)) reads `tile[0][1].x`. Put a `__syncthreads()` at 2.5, by `sum`.");
}

TEST(TheLesson, DefinesEachWordBeforeItUsesIt) {
  const std::vector<std::pair<const char*, const char*>> definitions{
      {"thread", "A thread is"},    {"kernel", "is a kernel"},
      {"depth", "depth, which is"}, {"race", ": a race"},
      {"block", "called blocks"},   {"warp", "A warp is"},
      {"lane", "is a lane"},        {"lost update", "a lost update:"},
      {"fence", "A fence makes"},   {"atomic", "An atomic reads"},
      {"word", "A word is"},        {"lock", "A lock is"},
      {"schedule", "A schedule is"}};
  for (const auto& [term, definition] : definitions) {
    bool is_defined = false;
    for (const LessonStep& step : built_in_lesson().steps) {
      // A step's own title may name what its text then defines, and an answer may never be shown.
      is_defined = is_defined || step.text.find(definition) != std::string::npos;
      EXPECT_TRUE(is_defined || !has_word(step.title + ' ' + step.text + ' ' + step.question, term))
          << term << " in " << step.title;
    }
  }
}

}  // namespace
}  // namespace pixelrace
