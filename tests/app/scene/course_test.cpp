// The fixtures stand for what users have stored. They are never rewritten.
#include "app/io/images/png.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using StoredCourse = WithACompiler;

TEST_F(StoredCourse, VersionOneOpensWholeWithItsTask) {
  const Course course = open_document(PIXELRACE_FIXTURES "/course-v1.json").course.value_or(Course());
  ASSERT_EQ(course.levels.size(), 2U);
  const Level &own = course.levels[0], &lose = course.levels[1];
  EXPECT_EQ((std::vector{own.key(), own.title, own.brief, own.hints.at(0), own.moral,
                         own.scene.kernel.values.text()}),
            (std::vector<std::string>{"stored/own", "Half", "100% of ##this is text.", "Three.", "Done.",
                                      "by=1.5"}));
  EXPECT_EQ(own.goals.at(0).factor, 2);
  EXPECT_FALSE(own.scene.kernel.is_trusted);
  EXPECT_EQ(lose.kind, Level::Kind::kBreak);
  EXPECT_EQ(lose.target.at("bins[32]"), "1");
  write("a.cu", own.solution);
  succeed("check a.cu --task '" PIXELRACE_FIXTURES "/task-v1.json'");
  succeed("render '" PIXELRACE_FIXTURES "/course-v1.json' a.cu -o a.png");
  EXPECT_EQ(read_png("a.png").at(2, 3), opaque(make_rgb(153, 153, 3)));
}

TEST_F(StoredCourse, VersionTwoOpensWithItsMistakesAndItsAxes) {
  const Course course = open_document(PIXELRACE_FIXTURES "/course-v2.json").course.value_or(Course());
  ASSERT_EQ(course.levels.size(), 3U);
  const Level &own = course.levels[0], &add = course.levels[1];
  EXPECT_EQ(add.mistakes.at(0).text, add.starter);
  EXPECT_EQ(add.mistakes.at(1).text + add.mistakes.at(1).advice, "c\nd\nNot `c`.");
  EXPECT_EQ(course.levels[2].mistakes.at(0).memory.at("bins[32]"), "2");
  EXPECT_EQ(own.task->definition().axes.at(1), (TaskAxis{"up", "t.by * 2"}));
  EXPECT_EQ(task_from_json(task_to_json(own.task->definition()), "a scene"), own.task);

  Json json = Json::parse(read(PIXELRACE_FIXTURES "/course-v2.json"));
  json["levels"][1]["mistakes"][1]["replace"][0] = "z";
  EXPECT_THROW(course_from_json(json, PIXELRACE_FIXTURES "/course-v2.json"), Error);
}

TEST_F(StoredCourse, AVersionFourSceneOpensWholeAndDrawsItsTask) {
  const std::string file = PIXELRACE_FIXTURES "/scene-v4.json";
  const Json stored = Json::parse(read(file));
  Json again = scene_to_json(open_scene(file), file);
  again["task"]["version"] = 1;
  for (const auto& item : stored.items()) {
    if (item.key() == "version" || item.key() == "depth-scale") continue;  // its default is now "auto"
    EXPECT_EQ(again.at(item.key()), item.value()) << item.key();
  }
  succeed("render '" + file + "' -o a.png");
  EXPECT_EQ(read_png("a.png").at(2, 3), opaque(make_rgb(153, 153, 3)));
}

TEST_F(StoredCourse, TheCopiedCommandDrawsTheSameTask) {
  for (const size_t level : {1, 6}) {
    Scene scene = built_in_course().levels[level].scene;
    scene.lab.panel = LabPanel::kNone;
    save_scene(scene, "a.json");
    succeed("render a.json --backend cpu -o a.png");
    succeed(command_line_for(scene).substr(std::size("pixelrace")) + " --backend cpu");
    EXPECT_TRUE(read_png("picture.png") == read_png("a.png")) << level;
  }
}

}  // namespace
}  // namespace pixelrace
