// The real window, driven from inside. It needs a display: see with-display.
#include <GLFW/glfw3.h>

#include "app/io/images/png.hpp"
#include "app/ui/shell/actions.hpp"
#include "app/ui/shell/viewer.hpp"
#include "render/scene/edits.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class InWindow : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    Scene scene{.source = {.points = Auto<1>::of({30'000})}, .depth_test = kNaiveTest};
    viewer_ = std::make_unique<Viewer>(Startup{.scene = scene});
    until([&] { return ui().stage.is_current(); });
  }

  Ui& ui() { return viewer_->ui(); }

  template <class Condition>
  void until(const Condition& holds) {
    for (viewer_->frame(); !holds(); viewer_->frame()) glfwWaitEventsTimeout(0.01);
  }

  void settle() {
    until([&] {
      return ui().bench.loading() == nullptr && ui().stage.is_current() && !ui().stage.is_drawing();
    });
  }

  void freeze() {
    ui().bench.frozen = true;
    settle();
  }

  Image save() {
    const std::filesystem::path file = next_free_name("pixelrace.png");
    save_picture(ui());
    until([&] { return ui().saves.progress() == nullptr; });
    return read_png(file);
  }

  Image on_show() { return ui().stage.screen().presenter().picture(); }

  /// Counts the window's pixels of this colour between the side panel and the editor.
  size_t count_in_the_picture(ImU32 colour) {
    ui().bench.notices.clear();
    for (int frame = 0; frame < 3; ++frame) viewer_->frame();
    const Image window = viewer_->window().capture();
    size_t count = 0;
    for (int y = 0; y < window.height; ++y)
      count += std::count(&window.at(340, y), &window.at(790, y), colour);
    return count;
  }

  std::unique_ptr<Viewer> viewer_;
};

TEST_F(InWindow, AFrozenRaceIsSavedAsItStandsEachTime) {
  ui().scene.presentation.legend = Switch::kOff;  // or it would say that it is simulated
  until([&] { return ui().stage.frame().run >= 3; });
  freeze();
  const Image shown = on_show();
  EXPECT_TRUE(save() == shown);
  EXPECT_TRUE(save() == shown);
  ui().scene.lab.panel = LabPanel::kInspector;
  settle();
  EXPECT_TRUE(on_show() == shown);
}

TEST_F(InWindow, ASimulatedRaceComesBackFromItsPicture) {
  if (!ui().stage.frame().simulated) GTEST_SKIP() << "a real race cannot be drawn again";
  for (const LabView view : {LabView::kImage, LabView::kFlicker}) {
    ui().bench.frozen = false;
    ui().scene.lab.view = view;
    until([&] { return ui().stage.is_current() && ui().stage.frame().run >= 3; });
    freeze();
    const Image shown = on_show(), saved = save();
    succeed("render pixelrace-001.png -o again.png --backend cpu");
    EXPECT_TRUE(read_png("again.png") == saved);

    ui().bench.switch_to(SceneKind::kLine);
    settle();
    ui().bench.open({"pixelrace-001.png"});
    settle();
    EXPECT_TRUE(on_show() == shown);
    std::filesystem::remove("pixelrace-001.png");
  }
}

TEST_F(InWindow, NeitherABadDropNorAnExceptionEndsTheLoop) {
  write("bad.json", R"({"format": "pixelrace-scene", "version": 1, "panel": "stepper", "schedule": "0 1"})");
  ui().bench.open({"bad.json"});
  freeze();
  ui().dialog = Dialog::kLocate;  // with nothing to locate, this throws in the middle of a frame
  settle();
  EXPECT_EQ(ui().bench.notices.list().size(), 2U);
  ui().bench.switch_to(SceneKind::kLine);
  settle();
  EXPECT_EQ(on_show().at(0, 0), grey(0));
}

TEST_F(InWindow, CancellingASlowFrameTakesItsSettingBack) {
  if (ui().stage.abilities().frames_are_cheap) GTEST_SKIP() << "no frame of this cloud is slow on a GPU";
  ui().scene.source.points = Auto<1>::of({500'000});
  freeze();
  const Scene before = ui().scene;
  ui().scene.look.point_size = Auto<1>::of({64});
  until([&] { return ui().stage.slow_frame() != nullptr; });
  EXPECT_TRUE(ui().stage.shows(ui().scene)) << "the last picture stays meanwhile";
  ui().stage.slow_frame()->cancel();
  settle();
  EXPECT_EQ(ui().scene, before);
}

TEST_F(InWindow, OnlyAFileThatCarriesTheSceneSavesItsAnnotations) {
  ui().scene.presentation.measure_from = to_setting({1, 2, 3});
  ui().bench.switch_to(SceneKind::kLine);
  settle();
  ui().saves.render(ui().stage.export_device(), ui().pinned_scene(), {.picture = "line.pbm"});
  until([&] { return ui().saves.progress() == nullptr; });
  EXPECT_TRUE(std::filesystem::exists("line.pbm"));
  EXPECT_TRUE(ui().bench.has_unsaved_annotations(ui().scene));
  save();
  EXPECT_FALSE(ui().bench.has_unsaved_annotations(ui().scene));
}

TEST_F(InWindow, TheToggleGoesBackAndDigitsStepThreadsThatAreSavedWithThePicture) {
  choose_depth_test(ui().scene, static_cast<DepthTest>(0));
  const DepthTest chosen = ui().scene.depth_test;
  answer_key(ui(), {GLFW_KEY_T});
  EXPECT_EQ(ui().scene.depth_test, kAtomicTest);
  answer_key(ui(), {GLFW_KEY_T});
  EXPECT_EQ(ui().scene.depth_test, chosen);

  ui().scene.lab.panel = LabPanel::kStepper;
  until([&] { return ui().stage.lab.steps.has_value(); });
  answer_key(ui(), {GLFW_KEY_1});
  EXPECT_TRUE(ui().scene.lab.stepping.moves.text().ends_with(",1"));
  freeze();
  EXPECT_GT(save().width, on_show().width);
}

TEST_F(InWindow, TheLinesOwnKernelFollowsItsSlidersAndOutlivesAnError) {
  if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  ui().bench.switch_to(SceneKind::kLine);
  ui().scene.set_size({40, 20});
  ui().scene.settings<Line>().from = Auto<2>::of({3, 4});
  settle();
  const Image built_in = on_show();
  answer_key(ui(), {GLFW_KEY_K});
  settle();
  EXPECT_TRUE(ui().stage.scene().draws_task());
  EXPECT_EQ(std::ranges::count(on_show().pixels, grey(255)), std::ranges::count(built_in.pixels, grey(255)));
  ui().editor.replace_text("oops");
  until([&] { return ui().stage.lab.kernel_failure.has_value(); });
  ui().scene.settings<Line>().from = Auto<2>::of({1, 19});
  settle();
  EXPECT_EQ(on_show().at(1, 19), grey(255));
}

TEST_F(InWindow, TheEditorOpensTheKernelOfTheLineOnShow) {
  if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  ui().bench.switch_to(SceneKind::kLine);
  ui().scene.set_size({40, 30});
  ui().scene.presentation.legend = Switch::kOff;
  for (const Line::Method method : {Line::Method::kExact, Line::Method::kSmooth, Line::Method::kSlope}) {
    for (const auto& [x0, y0, x1, y1] : std::vector<std::array<double, 4>>{
             {2, 3, 34, 19}, {34, 3, 2, 19}, {9, 27, 21, 3}, {21, 27, 9, 3}, {7, 2, 7, 20}, {3, 28, 36, 5}}) {
      drop_kernel(ui().scene);
      ui().scene.settings<Line>() = {Auto<2>::of({x0, y0}), Auto<2>::of({x1, y1}), method, 4.5};
      settle();
      const Image built_in = on_show();
      answer_key(ui(), {GLFW_KEY_K});
      settle();
      ASSERT_TRUE(ui().stage.scene().draws_task() && !ui().stage.lab.kernel_failure);
      const Image own = on_show();
      const auto is_alike = [](Rgba a, Rgba b) { return std::abs(int(a & 255) - int(b & 255)) <= 1; };
      EXPECT_TRUE(std::ranges::equal(own.pixels, built_in.pixels, is_alike)) << int(method) << " from " << x0;
    }
  }
}

TEST_F(InWindow, ALevelShowsItsTargetAndThenItsFailingCaseUntilThePictureIsTouched) {
  if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  ui().bench.resume_course();
  settle();
  ASSERT_NE(ui().stage.lab.target, nullptr);
  EXPECT_EQ(std::ranges::count(ui().stage.lab.target->pixels, grey(255)), 80);
  EXPECT_GE(count_in_the_picture(grey(255)), 80U);
  EXPECT_EQ(count_in_the_picture(palette::kContested), 0U);

  answer_key(ui(), {GLFW_KEY_ENTER, kCtrl});
  until([&] { return ui().editor.failing_case() != nullptr; });
  EXPECT_GT(count_in_the_picture(palette::kContested), 0U);
  EXPECT_GT(count_in_the_picture(palette::kRacy), 6U * 16 * 16) << "six wrong pixels, large enough to count";
  ui().scene.presentation.overlay = ThreadOverlay::kWarps;
  EXPECT_EQ(count_in_the_picture(palette::kContested), 0U);
}

TEST_F(InWindow, ThePlotForgetsTheFramesOfAnotherRace) {
  ui().scene.lab.panel = LabPanel::kPlot;
  for (const auto& [test, block_size] : {std::pair{kAtomicTest, 256}, {kNaiveTest, 256}, {kNaiveTest, 1}}) {
    ui().scene.depth_test = test;
    ui().scene.lab.block_size = block_size;
    until([&] { return ui().stage.is_current(); });
    EXPECT_EQ(ui().stage.lab.wrong_counts.size(), 1U) << block_size;
    until([&] { return ui().stage.lab.wrong_counts.size() >= 3; });
  }
}

TEST(Presenting, TakesTheWindowsScreenOrElseTheProjector) {
  const std::array screens{PixelRect{0, 0, 100, 50}, PixelRect{100, 0, 300, 90}};
  EXPECT_EQ(screen_to_present_on(screens, PixelRect{10, 10, 60, 40}), 0U);
  EXPECT_EQ(screen_to_present_on(screens, PixelRect{90, 10, 160, 40}), 1U);
  EXPECT_EQ(screen_to_present_on(screens, std::nullopt), 1U);
}

}  // namespace
}  // namespace pixelrace
