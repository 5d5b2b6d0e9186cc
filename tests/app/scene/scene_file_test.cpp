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

// The version 1 fixtures stand for what users have stored. They are never rewritten.
TEST_F(SceneFile, VersionOneOpensWhole) {
  const std::string file = PIXELRACE_FIXTURES "/scene-v1.json";
  const Json stored = Json::parse(read(file)).flatten(),
             again = scene_to_json(open_scene(file), file).flatten();
  ASSERT_GT(stored.size(), 50U);
  for (const auto& item : stored.items()) {
    // An automatic stretch was then 1.
    const bool is_migrated = item.key().ends_with("/stretch") && again.value(item.key() + "/2", 0) == 1;
    if (item.key() == "/version" || is_migrated) continue;
    EXPECT_EQ(again.at(item.key()), item.value()) << item.key();
  }
}

TEST_F(SceneFile, VersionFiveOpensWhole) {
  const std::string file = PIXELRACE_FIXTURES "/scene-v5.json";
  const Json stored = Json::parse(read(file)).flatten(),
             again = scene_to_json(open_scene(file), file).flatten();
  for (const char* key : {"/filter/1", "/hide/0", "/tint/0", "/measure/0", "/viewpoints/0/clip-turn"})
    EXPECT_TRUE(stored.contains(key)) << key;
  for (const auto& item : stored.items()) {
    if (item.key() == "/version") continue;
    EXPECT_EQ(again.at(item.key()), item.value()) << item.key();
  }
}

TEST_F(SceneFile, AVersionOnePictureStillDrawsItself) {
  succeed("render '" PIXELRACE_FIXTURES "/picture-v1.png' -o a.png");
  EXPECT_EQ(read_png("a.png"), read_png(PIXELRACE_FIXTURES "/picture-v1.png"));
}

TEST_F(SceneFile, AVersionOneLessonOpensWhole) {
  const Lesson lesson = open_document(PIXELRACE_FIXTURES "/lesson-v1.json").lesson.value_or(Lesson());
  ASSERT_EQ(lesson.steps.size(), 2U);
  EXPECT_EQ(lesson.title, "Two steps");
  EXPECT_EQ(lesson.steps[0].text, "100% of ##this is text.");
  EXPECT_EQ(lesson.steps[0].scene.kind, SceneKind::kLine);
  EXPECT_EQ(lesson.steps[1].scene.source.inputs, std::vector<std::string>{PIXELRACE_FIXTURES "/three.ply"});
}

TEST_F(SceneFile, VersionOnePreferencesOpenWhole) {
  const Preferences expected{{1500, 900}, 1.25, {{"/scans/bridge.laz"}, {"/scans/kitchen.ply"}}};
  EXPECT_EQ(load_preferences(PIXELRACE_FIXTURES "/preferences-v1.json"), expected);
  save_preferences(expected, "preferences.json");
  EXPECT_EQ(load_preferences("preferences.json"), expected);
}

TEST_F(SceneFile, VersionTwoPreferencesKeepFilesThatWereOpenedTogether) {
  const Preferences stored = load_preferences(PIXELRACE_FIXTURES "/preferences-v2.json");
  EXPECT_EQ(stored.recent.at(0), (std::vector<std::string>{"/scans/east.laz", "/scans/west.laz"}));
  save_preferences(stored, "preferences.json");
  EXPECT_EQ(load_preferences("preferences.json"), stored);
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
  refused(start + std::string(16 << 20, ' ') + "}", "16 MiB");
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
  EXPECT_EQ(lesson.steps.front().scene.depth_test, kNaiveTest);
  EXPECT_EQ(lesson.steps.end()[-2].scene.depth_test, kAtomicTest);
  EXPECT_EQ(lesson.steps.back().scene.lab.panel, LabPanel::kSource);
}

TEST_F(SceneFile, VersionTwoOpensWhole) {
  const Document document = open_document(PIXELRACE_FIXTURES "/scene-v2.json");
  const Scene scene = document.scene.value_or(Scene());
  EXPECT_FALSE(document.mismatch) << "its fingerprint is that of three.ply";
  EXPECT_EQ(scene.fingerprints.size(), 1U);
  EXPECT_EQ(scene.lab.run, Auto<1>::of({12}));
  EXPECT_EQ(scene.colouring.by, "h\xF6he");
}

TEST_F(SceneFile, VersionThreeOpensWhole) {
  const Scene scene = open_scene(PIXELRACE_FIXTURES "/scene-v3.json");
  EXPECT_EQ(scene.depth_test, kOwnTest);
  EXPECT_EQ(scene.kernel.name, "mine.cu");
  EXPECT_TRUE(scene.kernel.text.starts_with("// caf\xE9\n__global__ void draw(Frame f) {\n"));
  EXPECT_FALSE(scene.kernel.is_trusted);
  EXPECT_EQ(scene.lab.stepping.fragments.text(), "0:40:e63c32,0:10:28c85a");
  EXPECT_EQ(scene.lab.stepping.threads.text(), "0,1");
  EXPECT_FALSE(scene.lab.stepping.moves.text().empty());
}

TEST_F(SceneFile, IsValidatedInAFileAPictureAndEveryStepOfALesson) {
  for (const std::string keys :
       {R"("panel": "stepper", "schedule": "0 1")", R"("intrinsics": [0, 0, 0, 0])"}) {
    const std::string scene = R"({"format": "pixelrace-scene", "version": 1, )" + keys + "}";
    write("a.json", scene);
    write_png("a.png", Image(1, 1), scene);
    write("lesson.json",
          R"({"format": "pixelrace-lesson", "version": 1, "steps": [{}, {"scene": {)" + keys + "}}]}");
    for (const char* file : {"a.json", "a.png"}) EXPECT_THROW(open_document(file), Error) << keys;
    expect_refusal("render lesson.json -o b.png", 1, "lesson.json: step 2: ");
  }
}

TEST_F(SceneFile, ReopensWithANameThatIsNotUtf8) {
  std::filesystem::rename("three.ply", "caf\xE9.ply");
  succeed("render caf*.ply -o a.png --scene-out a.json");
  expect_silence("render a.png -o b.png");
  expect_silence("render a.json -o c.png");
  EXPECT_EQ(read_png("a.png"), read_png("b.png"));
}

TEST_F(SceneFile, ReopensWithNineThousandInputs) {
  Scene scene;
  scene.source.inputs.assign(9000, std::filesystem::absolute(std::string(200, 'a') + ".laz"));
  save_scene(scene, "a.json");
  write_png("a.png", Image(1, 1), read("a.json"));
  for (const char* file : {"a.json", "a.png"}) EXPECT_TRUE(open_scene(file) == scene) << file;
}

TEST_F(SceneFile, IsNotSavedIfItWouldNotOpenAgain) {
  EXPECT_THROW(save_scene({.lab = {.schedule = std::string(17 << 20, 'w')}}, "a.json"), Error);
  write("far.xyz", "1e35 0 0\n2e35 1e35 0\n3e35 0 1e35\n");
  expect_refusal("render far.xyz -o a.png --scene-out a.json", 1, "would not open again");
  EXPECT_FALSE(std::filesystem::exists("a.json") || std::filesystem::exists("a.png"));
  expect_warning("render far.xyz -o a.png", "the picture is saved without it");
}

}  // namespace
}  // namespace pixelrace
