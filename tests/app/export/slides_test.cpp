#include <set>

#include "app/figures/slide.hpp"
#include "app/io/images/png.hpp"
#include "app/kernel/listing.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using Slides = InScratchFolder;
const std::string kLesson = "'" PIXELRACE_FIXTURES "/lesson-v2.json'";

Size size_of(const char* file) {
  const Image image = read_png(file);
  return {image.width, image.height};
}

TEST_F(Slides, AStepIsExactlyTheSizeAskedWithItsWordsAndItsImage) {
  for (const int step : {2, 3, 5}) {
    succeed(fmt::format("render --lesson --step {} --points 5000 --size 801x451 -o a.png", step));
    const Image image = read_png("a.png");
    ASSERT_EQ(size_of("a.png"), (Size{801, 451}));
    const SlideLayout layout =
        lay_out_slide(area_of({801, 451}), built_in_lesson().steps[step - 1].scene, true);
    for (const Area& part : {layout.words, layout.image, layout.panel}) {
      std::set<Rgba> colours;
      for (auto y = static_cast<int>(part.min.y); y < static_cast<int>(part.max.y); ++y)
        colours.insert(&image.at(static_cast<int>(part.min.x), y),
                       &image.at(static_cast<int>(part.max.x) - 1, y));
      EXPECT_GT(colours.size(), 20U) << step;
    }
  }
}

TEST_F(Slides, DataAndBareStepsKeepTheScenesOwnPixels) {
  succeed("render " + kLesson + " --bare -o a.png");
  EXPECT_EQ(size_of("a.png"), (Size{32, 16}));
  succeed("render " + kLesson + " -o a.pbm");
  EXPECT_NE(read("a.pbm").find("32 16"), std::string::npos);
  for (const Size size : {Size{8, 4}, Size{32, 900}, Size{900, 32}}) {
    succeed(fmt::format("render {} --step 2 --size {}x{} -o a.png", kLesson, size.width, size.height));
    EXPECT_EQ(size_of("a.png"), size);
  }
}

TEST_F(Slides, OneCommandWritesTheLessonWithOrWithoutAnswers) {
  succeed("slides " + kLesson + " -o plain --size 640x360");
  succeed("slides " + kLesson + " -o full --size 640x360 --answers");
  EXPECT_EQ(size_of("plain/step-02.png"), (Size{640, 360}));
  EXPECT_FALSE(std::filesystem::exists("plain/step-01-answer.png"));
  EXPECT_FALSE(read_png("full/step-01-answer.png") == read_png("full/step-01.png"));
  const std::string plain = read("plain/handout.html"), full = read("full/handout.html");
  for (const char* words :
       {"Ask &#60;b&#62; &#38; answer", "Is a &#60; b?", "Why gaps?", "src=\"step-02.png\""})
    EXPECT_NE(plain.find(words), plain.npos) << words;
  EXPECT_EQ(plain.find("One pixel a column."), plain.npos);
  EXPECT_NE(full.find("One pixel a column."), full.npos);
}

TEST_F(Slides, NoEarlierAnswerStaysInTheFolder) {
  succeed("slides " + kLesson + " -o class --size 320x180 --answers");
  write("class/step-09.png", "the teacher's own");
  succeed("slides " + kLesson + " -o class --size 320x180");
  EXPECT_FALSE(std::filesystem::exists("class/step-01-answer.png"));
  EXPECT_EQ(read("class/step-09.png"), "the teacher's own");
  write("class/handout.html", "<p>the teacher's own");
  expect_refusal("slides " + kLesson + " -o class", 2, "--overwrite");
}

TEST_F(Slides, ASimulatedRaceSaysSo) {
  const auto is_labelled = [](const std::string& test) {
    const std::string command = "render --backend cpu --points 30000 --size 400x300 --depth-test " + test;
    succeed(command + " -o a.png");
    succeed(command + " --legend off -o b.png");
    return read_png("a.png") != read_png("b.png");
  };
  EXPECT_TRUE(is_labelled("naive"));
  EXPECT_FALSE(is_labelled("lock"));
}

using TaskPicture = WithACompiler;

TEST_F(TaskPicture, LegendOffTakesItsLabelAwayAndIsNotCalledIgnored) {
  succeed("render --task histogram --backend cpu -o a.png");
  expect_silence("render --task histogram --backend cpu --legend off -o b.png");
  EXPECT_FALSE(read_png("a.png") == read_png("b.png"));
}

TEST(Listing, LeavesOutCommentsAndKeepsTheNumbers) {
  const TextBuffer whole("// one\nint a;  // two\n\nint b = \"//\";\nint c;\n");
  const Listing listing(whole, {.lines = Auto<2>::of({1, 4}), .comments = false});
  EXPECT_EQ(listing.buffer.text(), "int a;\n\nint b = \"//\";");
  EXPECT_EQ(listing.numbers, (std::vector{2, 3, 4}));
  EXPECT_EQ(listing.line_for(4), 3);
  EXPECT_EQ(listing.line_for(5), 0);
  EXPECT_TRUE(Listing(whole, {.lines = Auto<2>::of({9, 99})}).numbers.empty());
}

}  // namespace
}  // namespace pixelrace
