#include <set>

#include "app/io/images/png.hpp"
#include "app/scene/document.hpp"
#include "app/scene/setting_text.hpp"
#include "app/state/preferences.hpp"
#include "render/scene/settings.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

using SceneFile = InScratchFolder;

Scene open_scene(const std::string& file) { return open_inputs({file}, false).scene.value_or(Scene()); }

// The version 1 fixtures stand for what users have stored. They are never rewritten.
TEST_F(SceneFile, VersionOneOpensWhole) {
  const std::string file = PIXELRACE_FIXTURES "/scene-v1.json";
  const Json stored = Json::parse(read(file)), again = Json::parse(scene_to_text(open_scene(file), file));
  ASSERT_GT(stored.size(), 50U);
  for (const auto& item : stored.items()) {
    if (item.key() == "version") continue;
    EXPECT_EQ(again.at(item.key()), item.value()) << item.key();
  }
}

TEST_F(SceneFile, AVersionOnePictureStillDrawsItself) {
  succeed("render '" PIXELRACE_FIXTURES "/picture-v1.png' -o a.png");
  EXPECT_EQ(read_png("a.png"), read_png(PIXELRACE_FIXTURES "/picture-v1.png"));
}

TEST_F(SceneFile, AVersionOneLessonOpensWhole) {
  const Lesson lesson = open_inputs({PIXELRACE_FIXTURES "/lesson-v1.json"}, false).lesson.value_or(Lesson());
  ASSERT_EQ(lesson.steps.size(), 2U);
  EXPECT_EQ(lesson.title, "Two steps");
  EXPECT_EQ(lesson.steps[0].text, "100% of ##this is text.");
  EXPECT_EQ(lesson.steps[0].scene.kind, SceneKind::kLine);
  EXPECT_EQ(lesson.steps[1].scene.source.inputs, std::vector<std::string>{PIXELRACE_FIXTURES "/three.ply"});
}

TEST_F(SceneFile, VersionOnePreferencesOpenWhole) {
  const Preferences expected{{1500, 900}, 1.25, {"/scans/bridge.laz", "/scans/kitchen.ply"}};
  EXPECT_EQ(load_preferences(PIXELRACE_FIXTURES "/preferences-v1.json"), expected);
  save_preferences(expected, "new/preferences.json");
  EXPECT_EQ(load_preferences("new/preferences.json"), expected);
}

TEST_F(SceneFile, KeepsEveryBitOfTheCamera) {
  Scene scene;
  scene.camera.eye = Auto<3>::of({637012.1 + 1e-9, 1.0 / 3, -4e-17});
  scene.viewpoints.push_back({"Brücke \"1\"", scene.camera});
  save_scene(scene, "a.json");
  EXPECT_EQ(open_scene("a.json"), scene);
}

TEST_F(SceneFile, NamesWhatIsWrong) {
  const auto refused = [](const std::string& text, const std::string& message) {
    write("a.json", text);
    expect_refusal("render a.json -o a.png", 1, message);
  };
  const std::string start = R"({"format": "pixelrace-scene", "version": 1, )";
  refused(start + R"("point-sise": 2})", "the nearest valid one is \"point-size\"");
  refused(start + R"("fov": 400})", "\"fov\": expected a number from");
  refused(start + "\n\"fov\": }", "line 2");
  refused(R"({"format": "pixelrace-scene", "version": 99})", "needs a newer Pixelrace");
  refused(std::string(100, '['), "64");
  refused(start + std::string(1 << 20, ' ') + "}", "1 MiB");
}

TEST_F(SceneFile, OpensAsWindowsSavesIt) {
  write("a.json",
        "\xEF\xBB\xBF{\r\n\"format\": \"pixelrace-scene\",\r\n\"version\": 1,\r\n\"fov\": 35\r\n}\r\n");
  EXPECT_EQ(open_scene("a.json").camera.fov, Auto<1>::of({35}));
}

TEST(Settings, KeysAreUniqueAndReadBackAsWritten) {
  Scene scene, copy;
  const SettingList settings = describe(scene), copies = describe(copy);
  std::set<std::string> keys;
  for (size_t i = 0; i < settings.size(); ++i) {
    EXPECT_TRUE(keys.insert(settings[i].key).second) << settings[i].key;
    copy_value(settings[i], copies[i]);
  }
  EXPECT_EQ(copy, scene);
}

TEST(BuiltInLesson, RunsFromTheSymptomToTheCure) {
  const Lesson lesson = built_in_lesson();
  ASSERT_GE(lesson.steps.size(), 8U);
  EXPECT_EQ(lesson.steps.front().scene.depth_test, DepthTest::kNaive);
  EXPECT_EQ(lesson.steps.back().scene.depth_test, DepthTest::kAtomic);
}

}  // namespace
}  // namespace pixelrace
